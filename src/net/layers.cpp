#include "net/layers.hpp"

#include <fmt/core.h>

namespace facesr {

Architecture::Architecture(const Settings& settings, int scale) : scale(scale) {
  using enum Layer::Write;
  const int narrow = settings.integer("channels");
  const int wide = settings.integer("widening") * narrow;
  const bool gated = settings.choice("activation") == "gate";
  const auto add_block = [&](const std::string& name, Buffer main, Buffer hidden, int width) {
    // The branch is wide enough to spare half of its channels for gates.
    const int inner = gated && main == kBranch ? width / 2 : width;
    layers.push_back({name + ".a", main, hidden, width, gated ? 2 * inner : inner, 3, 1,
                      gated ? gate : rectify});
    layers.push_back({name + ".b", hidden, main, inner, width, 3, 1, add});
  };

  layers.push_back({"head", kInput, kTrunk, 3, narrow, 3, 1, replace});
  add_block("block0", kTrunk, kTrunkHidden, narrow);
  layers.push_back({"down", kTrunk, kBranch, narrow, wide, 2, 2, replace});
  for (int i = 0; i < settings.integer("branch-blocks"); ++i) {
    add_block(fmt::format("branch{}", i), kBranch, kBranchHidden, wide);
  }
  layers.push_back({"up", kBranch, kTrunk, wide, 4 * narrow, 1, 1, unfold_and_add});
  for (int i = 1; i < settings.integer("blocks"); ++i) {
    add_block(fmt::format("block{}", i), kTrunk, kTrunkHidden, narrow);
  }
  layers.push_back({"tail", kTrunk, kOutput, narrow, 3 * scale * scale, 3, 1, replace});
}

int Architecture::receptive_radius() const {
  int radius = 0;
  for (const Layer& layer : layers) {
    radius += layer.padding() * (is_half_resolution(layer.from) ? 2 : 1) + layer.stride - 1;
  }
  return radius;
}

}  // namespace facesr
