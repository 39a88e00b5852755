#include "net/program.hpp"

#include <algorithm>

#include "base/simd.hpp"
#include "image/geometry.hpp"

namespace facesr {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;
using Type = memory::data_type;

const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

memory::desc feature_map(int channels, Size size, Type type = feature_type()) {
  return {{1, channels, size.height, size.width}, type, Tag::nhwc};
}

memory filled(const memory::desc& layout, const std::vector<float>& values) {
  memory result(layout, cpu());
  std::ranges::copy(values, static_cast<float*>(result.get_data_handle()));
  return result;
}

bool takes_winograd(const Layer& layer) {
  return feature_type() == Type::f32 && WinogradConvolution::suits(layer);
}

dnnl::primitive_attr fusing(bool rectify, bool accumulate) {
  dnnl::post_ops fused;
#if DNNL_VERSION_MAJOR >= 3
  if (rectify) fused.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
  if (rectify) fused.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  if (accumulate) fused.append_sum();
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(fused);
  // The library's own scratch memory would be allocated on each call, and tied to one thread.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

template <class... Arguments>
dnnl::convolution_forward::primitive_desc describe_convolution(
    const dnnl::primitive_attr& attributes, const Arguments&... arguments) {
  constexpr auto kKind = dnnl::prop_kind::forward_inference;
  constexpr auto kAlgorithm = dnnl::algorithm::convolution_direct;
#if DNNL_VERSION_MAJOR >= 3
  return {cpu(), kKind, kAlgorithm, arguments..., attributes};
#else
  return {{kKind, kAlgorithm, arguments...}, attributes, cpu()};
#endif
}

}  // namespace

Type feature_type() {
  // Each instruction set's value holds the bits of those that it includes.
  constexpr auto kWanted = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  const auto present = static_cast<unsigned>(dnnl::get_effective_cpu_isa());
  return (present & kWanted) == kWanted ? Type::bf16 : Type::f32;
}

Weights::Weights(std::span<const Graph> graphs, const ModelFile& model) : model_(model) {
  std::size_t bytes = 0;
  for (const Graph& graph : graphs) {
    for (const Layer& layer : graph.layers()) {
      if (layers_.contains(layer.name)) continue;
      model.check(layer.name + ".weight", layer.weight_shape());
      layers_[layer.name].bias = filled({{layer.outputs}, Type::f32, Tag::x},
                                        model.floats(layer.name + ".bias", {layer.outputs}));
      if (takes_winograd(layer)) bytes += WinogradConvolution::bytes_for(layer);
    }
  }
  winograd_memory_.emplace(bytes);
}

std::vector<float> Weights::stored_kernel(const Layer& layer) const {
  return model_.floats(layer.name + ".weight", layer.weight_shape());
}

const WinogradConvolution& Weights::winograd(const Layer& layer) {
  const std::lock_guard lock(mutex_);
  auto& [bias, kernels, winograd] = layers_.at(layer.name);
  if (!winograd) {
    winograd.emplace(layer, stored_kernel(layer).data(),
                     static_cast<const float*>(bias.get_data_handle()),
                     winograd_memory_->resource());
  }
  return *winograd;
}

memory Weights::kernel(const Layer& layer, const memory::desc& layout) {
  const std::lock_guard lock(mutex_);
  std::vector<memory>& known = layers_.at(layer.name).kernels;
  for (const memory& kernel : known) {
    if (kernel.get_desc() == layout) return kernel;
  }
  memory stored = filled({layer.weight_shape(), Type::f32, Tag::oihw}, stored_kernel(layer));
  known.emplace_back(layout, cpu());
  dnnl::reorder(stored, known.back()).execute(dnnl::stream(cpu()), stored, known.back());
  return known.back();
}

void Workspace::reserve(int slot, std::size_t bytes) {
  if (slot >= std::ssize(slots_)) slots_.resize(slot + 1);
  if (slots_[slot] && slots_[slot].get_desc().get_size() >= bytes) return;
  slots_[slot] = memory({{static_cast<memory::dim>(bytes + 1)}, Type::u8, Tag::x}, cpu());
}

Program::Program(const Graph& graph, Weights& weights, Size size, Workspace& workspace)
    : graph_(&graph), size_(size), workspace_(&workspace), stream_(cpu()) {
  assign_slots();
  for (std::size_t i = 0; i < graph.inputs().size(); ++i) {
    const auto [channels, stride] = graph.map(graph.inputs()[i]);
    add_reorder(view(staging_slots_[i], feature_map(channels, size / stride, Type::f32)),
                view(slots_[graph.inputs()[i]], feature_map(channels, size / stride)), false);
  }
  for (const Layer& layer : graph.layers()) add_convolution(layer, weights);
}

void Program::assign_slots() {
  const std::vector<Layer>& layers = graph_->layers();
  std::vector<int> last_use(graph_->map_count());
  for (int i = 0; i < std::ssize(layers); ++i)
    last_use[layers[i].from] = last_use[layers[i].to] = i;
  for (const int map : graph_->outputs()) last_use[map] = std::ssize(layers);

  // Maps share a slot if their lives do not overlap, which keeps them in the cache. Only those of
  // one stride do, so that no slot is held at a large size for a small map.
  struct Use {
    int stride;
    int until;
  };
  std::vector<Use> uses;
  const auto claim = [&](int map, int now) {
    const Use use{graph_->map(map).stride, last_use[map]};
    const auto free = std::ranges::find_if(
        uses, [&](const Use& old) { return old.stride == use.stride && old.until < now; });
    const int index = static_cast<int>(free - uses.begin());
    (free == uses.end() ? uses.emplace_back() : *free) = use;
    return Workspace::kFirstFree + index;
  };
  slots_.resize(graph_->map_count());
  for (const int map : graph_->inputs()) {
    staging_slots_.push_back(claim(map, 0));
    slots_[map] = claim(map, 0);
  }
  for (int i = 0; i < std::ssize(layers); ++i) {
    if (!layers[i].adds()) slots_[layers[i].to] = claim(layers[i].to, i);
  }
}

memory Program::view(int slot, const memory::desc& layout) {
  workspace_->reserve(slot, layout.get_size());
  return views_.emplace_back(slot, memory(layout, cpu(), DNNL_MEMORY_NONE)).second;
}

void Program::add_convolution(const Layer& layer, Weights& weights) {
  const bool unfolds = layer.write == Layer::Write::unfold_and_add;
  const bool gates = layer.write == Layer::Write::gate;
  const Size from = size_ / graph_->map(layer.from).stride;
  const int from_slot = slots_[layer.from], to_slot = slots_[layer.to];
  const Size to = from / layer.stride;
  const memory::desc source = feature_map(layer.inputs, from);
  const memory::desc target = feature_map(
      layer.outputs, to, graph_->is_output(layer.to) || gates ? Type::f32 : feature_type());
  if (takes_winograd(layer)) {
    workspace_->reserve(to_slot, feature_map(layer.written(), to).get_size());
    workspace_->reserve(Workspace::kScratch, WinogradConvolution::scratch_bytes());
    steps_.emplace_back([=, &winograd = weights.winograd(layer), &workspace = *workspace_] {
      winograd.run(workspace.floats(from_slot), from, 1, workspace.floats(to_slot),
                   workspace.floats(Workspace::kScratch));
    });
    return;
  }
  const memory::dims padding(2, layer.padding());
  const auto description = describe_convolution(
      fusing(layer.write == Layer::Write::rectify, layer.write == Layer::Write::add), source,
      memory::desc(layer.weight_shape(), feature_type(), Tag::any), weights.bias(layer).get_desc(),
      target, memory::dims(2, layer.stride), padding, padding);
  add_primitive(dnnl::convolution_forward(description),
                {{DNNL_ARG_SRC, view(from_slot, source)},
                 {DNNL_ARG_WEIGHTS, weights.kernel(layer, description.weights_desc())},
                 {DNNL_ARG_BIAS, weights.bias(layer)},
                 {DNNL_ARG_DST, view(unfolds || gates ? Workspace::kUnfinished : to_slot, target)},
                 {DNNL_ARG_SCRATCHPAD, view(Workspace::kScratch, description.scratchpad_desc())}});
  if (gates) add_gate(layer, to);
  if (unfolds) {
    // Each pixel holds two rows of two pixels: swapping two axes puts those rows in place.
    const memory::dims axes{to.height, 2, to.width, layer.outputs / 2};
    add_reorder(view(Workspace::kUnfinished, {axes, feature_type(), Tag::acbd}),
                view(to_slot, {axes, feature_type(), Tag::abcd}), true);
  }
}

void Program::add_gate(const Layer& layer, Size size) {
  const int slot = slots_[layer.to];
  workspace_->reserve(slot, feature_map(layer.written(), size).get_size());
  steps_.emplace_back([&layer, size, slot, stream = stream_, &workspace = *workspace_]() mutable {
    stream.wait();
    const auto gate_into = [&](auto* out) {
      simd::gate(workspace.floats(Workspace::kUnfinished), size.width * size.height,
                 layer.written(), out);
    };
    float* out = workspace.floats(slot);
    feature_type() == Type::f32 ? gate_into(out) : gate_into(reinterpret_cast<std::uint16_t*>(out));
  });
}

void Program::add_reorder(const memory& from, const memory& to, bool accumulate) {
  const dnnl::reorder::primitive_desc description(from, to, fusing(false, accumulate));
  add_primitive(dnnl::reorder(description),
                {{DNNL_ARG_FROM, from},
                 {DNNL_ARG_TO, to},
                 {DNNL_ARG_SCRATCHPAD, view(Workspace::kScratch, description.scratchpad_desc())}});
}

void Program::add_primitive(const dnnl::primitive& primitive,
                            std::unordered_map<int, memory> arguments) {
  steps_.emplace_back([primitive, stream = stream_, arguments = std::move(arguments)] {
    primitive.execute(stream, arguments);
  });
}

std::vector<float*> Program::inputs() const {
  std::vector<float*> inputs;
  inputs.reserve(staging_slots_.size());
  for (const int slot : staging_slots_) inputs.push_back(workspace_->floats(slot));
  return inputs;
}

std::vector<float*> Program::run() {
  // A larger program may have moved the workspace since the last run.
  for (const auto& [slot, view] : views_) view.set_data_handle(workspace_->floats(slot));
  for (const auto& step : steps_) step();
  stream_.wait();
  std::vector<float*> outputs;
  for (const int map : graph_->outputs()) outputs.push_back(workspace_->floats(slots_[map]));
  return outputs;
}

}  // namespace facesr
