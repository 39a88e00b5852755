#include "net/layers.hpp"

#include <fmt/core.h>

namespace facesr {

Architecture::Architecture(const Settings& settings, int scale) : scale(scale) {
  using enum Layer::Write;
  const int narrow = settings.integer("channels");
  const int wide = 2 * narrow;
  const auto add_block = [this](const std::string& name, Buffer main, Buffer hidden, int width) {
    layers.push_back({name + ".a", main, hidden, width, width, 3, 1, rectify});
    layers.push_back({name + ".b", hidden, main, width, width, 3, 1, add});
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
