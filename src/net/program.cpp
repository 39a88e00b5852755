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

Weights::Weights(const Architecture& architecture, const ModelFile& model) {
  for (const Layer& layer : architecture.layers) {
    const ModelFile::Shape shape = layer.weight_shape();
    const std::vector<float> kernel = model.floats(layer.name + ".weight", shape);
    const std::vector<float> bias = model.floats(layer.name + ".bias", {layer.outputs});
    if (feature_type() == Type::f32 && WinogradConvolution::suits(layer)) {
      winograd_.try_emplace(static_cast<int>(kernels_.size()), layer, kernel, bias);
    }
    kernels_.push_back({filled({shape, Type::f32, Tag::oihw}, kernel)});
    biases_.push_back(filled({{layer.outputs}, Type::f32, Tag::x}, bias));
  }
}

const WinogradConvolution* Weights::winograd(int layer) const {
  const auto found = winograd_.find(layer);
  return found == winograd_.end() ? nullptr : &found->second;
}

memory Weights::kernel(int layer, const memory::desc& layout) {
  const std::lock_guard lock(mutex_);
  std::vector<memory>& known = kernels_[layer];
  for (const memory& kernel : known) {
    if (kernel.get_desc() == layout) return kernel;
  }
  known.emplace_back(layout, cpu());
  dnnl::reorder(known.front(), known.back())
      .execute(dnnl::stream(cpu()), known.front(), known.back());
  return known.back();
}

void Workspace::reserve(int slot, std::size_t bytes) {
  if (slots_[slot] && slots_[slot].get_desc().get_size() >= bytes) return;
  slots_[slot] = memory({{static_cast<memory::dim>(bytes + 1)}, Type::u8, Tag::x}, cpu());
}

Program::Program(const Architecture& architecture, Weights& weights, Size size,
                 Workspace& workspace)
    : size_(size), workspace_(&workspace), stream_(cpu()) {
  add_reorder(view(Workspace::kStaging, feature_map(3, size, Type::f32)),
              view(kInput, feature_map(3, size)), false);
  for (int index = 0; index < std::ssize(architecture.layers); ++index) {
    add_convolution(architecture.layers[index], index, weights);
  }
}

memory Program::view(int slot, const memory::desc& layout) {
  workspace_->reserve(slot, layout.get_size());
  return views_.emplace_back(slot, memory(layout, cpu(), DNNL_MEMORY_NONE)).second;
}

void Program::add_convolution(const Layer& layer, int index, Weights& weights) {
  const bool unfolds = layer.write == Layer::Write::unfold_and_add;
  const bool gates = layer.write == Layer::Write::gate;
  const Size from = size_ / (is_half_resolution(layer.from) ? 2 : 1);
  const Size to = from / layer.stride;
  const memory::desc source = feature_map(layer.inputs, from);
  const memory::desc target =
      feature_map(layer.outputs, to, layer.to == kOutput || gates ? Type::f32 : feature_type());
  if (const WinogradConvolution* winograd = weights.winograd(index)) {
    workspace_->reserve(layer.to, feature_map(layer.written(), to).get_size());
    workspace_->reserve(Workspace::kScratch, WinogradConvolution::scratch_bytes());
    steps_.emplace_back([winograd, from, &layer, &workspace = *workspace_] {
      winograd->run(workspace.floats(layer.from), from, workspace.floats(layer.to),
                    workspace.floats(Workspace::kScratch));
    });
    return;
  }
  const memory::dims padding(2, layer.padding());
  const auto description = describe_convolution(
      fusing(layer.write == Layer::Write::rectify, layer.write == Layer::Write::add), source,
      memory::desc(layer.weight_shape(), feature_type(), Tag::any), weights.bias(index).get_desc(),
      target, memory::dims(2, layer.stride), padding, padding);
  add_primitive(dnnl::convolution_forward(description),
                {{DNNL_ARG_SRC, view(layer.from, source)},
                 {DNNL_ARG_WEIGHTS, weights.kernel(index, description.weights_desc())},
                 {DNNL_ARG_BIAS, weights.bias(index)},
                 {DNNL_ARG_DST, view(unfolds || gates ? Workspace::kUnfinished : layer.to, target)},
                 {DNNL_ARG_SCRATCHPAD, view(Workspace::kScratch, description.scratchpad_desc())}});
  if (gates) add_gate(layer, to);
  if (unfolds) {
    // Each pixel holds two rows of two pixels: swapping two axes puts those rows in place.
    const memory::dims axes{to.height, 2, to.width, layer.outputs / 2};
    add_reorder(view(Workspace::kUnfinished, {axes, feature_type(), Tag::acbd}),
                view(layer.to, {axes, feature_type(), Tag::abcd}), true);
  }
}

void Program::add_gate(const Layer& layer, Size size) {
  workspace_->reserve(layer.to, feature_map(layer.written(), size).get_size());
  steps_.emplace_back([&layer, size, stream = stream_, &workspace = *workspace_]() mutable {
    stream.wait();
    const auto gate_into = [&](auto* out) {
      simd::gate(workspace.floats(Workspace::kUnfinished), size.width * size.height,
                 layer.written(), out);
    };
    float* out = workspace.floats(layer.to);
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

const float* Program::run() {
  // A larger program may have moved the workspace since the last run.
  for (const auto& [slot, view] : views_) view.set_data_handle(workspace_->floats(slot));
  for (const auto& step : steps_) step();
  stream_.wait();
  return workspace_->floats(kOutput);
}

}  // namespace facesr
