// Fully convolutional networks, trained blind. They add detail to a bicubic
// enlargement on the input's own pixel grid, so they need no alignment.

#include "methods/method.hpp"
#include "net/restoring_network.hpp"

namespace facesr {
namespace {

class Network final : public Method {
 public:
  Network(const ModelFile& model, const Settings& settings)
      : network_(Restorer(settings, model.info().scale), model) {}

  Planes enlarge(const Planes& low, int scale, const Subject& subject) const override {
    return network_.restore(low, scale, subject.face_width);
  }

  std::optional<int> scale_for(int wanted, const Subject& subject) const override {
    const Restorer& design = network_.design();
    return design.scale_for(design.level_for(subject.face_width).first, wanted);
  }
  int reach(int scale) const override { return network_.route_for(0, scale).graph.reach(); }
  int granule(int scale) const override { return network_.route_for(0, scale).graph.granule(); }

 private:
  RestoringNetwork network_;
};

/// The options whose defaults differ between the networks.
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
                  .deep_blocks = "6",
                  .activation = "relu",
                  .rate = "0.005"});
}

MethodSpec natural_method() {
  using enum OptionSpec::Type;
  MethodSpec spec = net_method();
  spec.name = "natural";
  spec.summary = "As net, with a photograph's texture synthesised on the faces";
  spec.synthesises = true;
  spec.options.push_back(
      {"adversarial", number, "0.05", "The critic's weight, where the features' is 1", 0, 10});
  return spec;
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
