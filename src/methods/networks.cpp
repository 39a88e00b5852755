// Fully convolutional networks, trained blind for fidelity. They add detail to a bicubic
// enlargement on the input's own pixel grid, so they need no alignment.

#include "image/resample.hpp"
#include "methods/method.hpp"
#include "net/pixels.hpp"
#include "net/restorer.hpp"
#include "net/runtime.hpp"

namespace facesr {
namespace {

class Network final : public Method {
 public:
  Network(const ModelFile& model, const Settings& settings)
      : design_(settings, model.info().scale),
        routes_(design_.routes()),
        runtime_(graphs_of(routes_), model) {}

  Planes enlarge(const Planes& low, int scale, const Subject& subject) const override {
    const auto [level, share_of_next] = design_.level_for(subject.face_width);
    Planes high = follow(route_for(level, scale), low);
    if (share_of_next == 0) return high;
    Planes next = follow(route_for(level + 1, scale), low);
    if (size_of(next[0]) != size_of(high[0]))
      next = resize(next, size_of(high[0]), Kernel::lanczos);
    for (std::size_t c = 0; c < high.size(); ++c) high[c] += share_of_next * (next[c] - high[c]);
    return high;
  }

  std::optional<int> scale_for(int wanted, const Subject& subject) const override {
    return design_.scale_for(design_.level_for(subject.face_width).first, wanted);
  }
  int reach(int scale) const override { return route_for(0, scale).graph.reach(); }
  int granule(int scale) const override { return route_for(0, scale).graph.granule(); }

 private:
  const Route& route_for(int level, int wanted) const {
    const int scale = design_.scale_for(level, wanted);
    return *std::ranges::find_if(routes_, [&](const Route& route) {
      return route.level == level && route.scale() == scale;
    });
  }

  Planes follow(const Route& route, const Planes& low) const {
    const Graph& graph = route.graph;
    const Size size = size_of(low[0]);
    const Size padded{round_up(size.width, graph.granule()),
                      round_up(size.height, graph.granule())};
    Planes picture = crop_replicating(low, whole(padded));
    const DetailGain gain(picture, design_.detail_radius(route.level));
    const auto fill = [&](NetRuntime::Maps inputs) { write_inputs(picture, inputs); };
    // Each exit builds on the one before.
    const auto take = [&](NetRuntime::Maps outputs) {
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (const int scale = route.exits[i].scale; scale > 1)
          picture = resize(picture, padded * scale);
        add_detail(outputs[i], graph.map(graph.outputs()[i]).stride, gain, picture);
      }
    };
    runtime_.run(static_cast<int>(&route - routes_.data()), padded, fill, take);
    return padded == size ? std::move(picture)
                          : crop_replicating(picture, whole(size * route.scale()));
  }

  Restorer design_;
  std::vector<Route> routes_;
  NetRuntime runtime_;
};

/// The options whose defaults differ between the two networks.
struct Defaults {
  std::string_view layout;
  std::string_view channels;
  std::string_view blocks;
  std::string_view branch_blocks;
  std::string_view widening;
  std::string_view deep_blocks;
  std::string_view activation;
  std::string_view rate;
};

MethodSpec network(std::string_view name, std::string_view summary, std::string_view background,
                   const Defaults& defaults) {
  using enum OptionSpec::Type;
  return {
      .name = name,
      .summary = summary,
      .family = MethodSpec::Family::network,
      .background = background,
      .max_faces = 50'000,
      .degradation = "wild",
      .options = {{.name = "layout",
                   .type = choice,
                   .fallback = defaults.layout,
                   .help = "One scale; smaller ones too; or every scale and size of face",
                   .choices = {"single", "scales", "pyramid"}},
                  {"channels", integer, defaults.channels, "Features at full resolution", 4, 256},
                  {"blocks", integer, defaults.blocks, "Residual blocks at full resolution", 1, 16},
                  {"branch-blocks", integer, defaults.branch_blocks,
                   "Residual blocks at half resolution", 1, 16},
                  {"widening", integer, defaults.widening,
                   "How many times wider the half-resolution blocks are", 1, 4},
                  {"deep-blocks", integer, defaults.deep_blocks,
                   "Residual blocks at quarter resolution", 0, 16},
                  {"deep-channels", integer, "96", "Features at quarter resolution", 4, 384},
                  {.name = "activation",
                   .type = choice,
                   .fallback = defaults.activation,
                   .help = "What is between the two convolutions of a block in the core",
                   .choices = {"relu", "gate"}},
                  {"minutes", number, "60", "Time budget", 0.001, 1e6},
                  {"steps", integer, "0", "Train for this many steps instead, repeatably", 0, 1e7},
                  {"batch", integer, "64", "Crops of 24x24 to a step, or their worth", 1, 4096},
                  {"parts", integer, "0", "Lessons in a step; 0 for one to every 16 crops", 0, 256},
                  {"repeats", integer, "1", "Uses of each example, to keep a GPU fed", 1, 16},
                  {"rate", number, defaults.rate, "Peak learning rate", 1e-6, 1}},
      .load = load_as<Network>};
}

}  // namespace

MethodSpec net_method() {
  return network("net", "A network on the faces, over net-fast: the most faithful", "net-fast",
                 {.layout = "pyramid",
                  .channels = "48",
                  .blocks = "4",
                  .branch_blocks = "6",
                  .widening = "2",
                  .deep_blocks = "3",
                  .activation = "relu",
                  .rate = "0.005"});
}

MethodSpec net_fast_method() {
  return network("net-fast", "A small network on the whole picture", "",
                 {.layout = "scales",
                  .channels = "16",
                  .blocks = "3",
                  .branch_blocks = "2",
                  .widening = "3",
                  .deep_blocks = "0",
                  .activation = "gate",
                  .rate = "0.008"});
}

}  // namespace facesr
