// Small fully convolutional networks, trained blind for fidelity. They add detail to a bicubic
// enlargement on the input's own pixel grid, so they need no alignment.

#include "image/resample.hpp"
#include "methods/method.hpp"
#include "net/runtime.hpp"

namespace facesr {
namespace {

/// The brightest less the darkest of the 5x5 pixels around each pixel.
Plane local_range(const Plane& plane) {
  const auto brightest = [size = size_of(plane)](const Plane& padded) {
    Plane across = padded.leftCols(size.width);
    for (int x = 1; x < 5; ++x) across = across.max(padded.middleCols(x, size.width));
    Plane result = across.topRows(size.height);
    for (int y = 1; y < 5; ++y) result = result.max(across.middleRows(y, size.height));
    return result;
  };
  const Plane padded = crop_replicating(plane, grow(whole(size_of(plane)), 2));
  return brightest(padded) + brightest(-padded);
}

class Network final : public Method {
 public:
  Network(const ModelFile& model, const Settings& settings)
      : runtime_(Architecture(settings, model.info().scale), model) {}

  Planes enlarge(const Planes& low, const Similarity&) const override {
    // A neutral picture goes through as grey, so that it cannot gain any colour.
    if (low.size() == 3 && (low[0] == low[1]).all() && (low[1] == low[2]).all()) {
      return Planes(3, enlarge({low[0]}, {})[0]);
    }
    Planes high = interpolate(low, runtime_.architecture().scale);
    // Where nothing varies there is nothing to restore: margins and solid colours stay exact.
    runtime_.add_detail(low, local_range(luma(low)).min(1.F), high);
    return high;
  }

  int reach() const override { return runtime_.architecture().receptive_radius(); }

 private:
  NetRuntime runtime_;
};

struct Design {
  std::string_view channels;
  std::string_view blocks;
  std::string_view branch_blocks;
  std::string_view widening;
  std::string_view activation;
  std::string_view rate;
};

MethodSpec network(std::string_view name, std::string_view summary, std::string_view background,
                   const Design& design) {
  using enum OptionSpec::Type;
  return {
      .name = name,
      .summary = summary,
      .family = MethodSpec::Family::network,
      .background = background,
      .max_faces = 50'000,
      .options = {{"channels", integer, design.channels, "Features at full resolution", 4, 256},
                  {"blocks", integer, design.blocks, "Residual blocks at full resolution", 1, 16},
                  {"branch-blocks", integer, design.branch_blocks,
                   "Residual blocks at half resolution", 1, 16},
                  {"widening", integer, design.widening,
                   "How many times wider the half-resolution blocks are", 1, 4},
                  {"activation",
                   choice,
                   design.activation,
                   "What is between a block's two convolutions",
                   0,
                   0,
                   {"relu", "gate"}},
                  {"minutes", number, "60", "Time budget", 0.001, 1e6},
                  {"steps", integer, "0", "Train for this many steps instead, repeatably", 0, 1e7},
                  {"batch", integer, "32", "Crops to a step", 1, 4096},
                  {"rate", number, design.rate, "Peak learning rate", 1e-6, 1}},
      .load = load_as<Network>};
}

}  // namespace

MethodSpec net_method() {
  return network("net", "A network on the faces, over net-fast: the most faithful", "net-fast",
                 {"48", "3", "4", "2", "relu", "0.005"});
}

MethodSpec net_fast_method() {
  return network("net-fast", "A small network on the whole picture", "",
                 {"16", "3", "2", "3", "gate", "0.008"});
}

}  // namespace facesr
