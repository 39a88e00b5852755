#include "net/fusing_network.hpp"

namespace facesr {

std::vector<Graph> fusion_design::weighers() {
  std::vector<Graph> graphs(2);
  for (int level = 0; level < 2; ++level) {
    Graph& graph = graphs[level];
    const std::string prefix = level == 0 ? "weigher." : "fine.weigher.";
    const int width = Restorer::evidence_channels(level);
    const auto block = [&](const std::string& name, int map) {
      const FeatureMap inner{width, graph.map(map).stride};
      graph.add(prefix + name + ".b",
                graph.convolve(prefix + name + ".a", map, inner, 3, Layer::Write::gate), map);
    };
    const int trunk = graph.convolve(prefix + "head", graph.input(kCues), {width, 1});
    block("block0", trunk);
    const int branch = graph.convolve(prefix + "down", trunk, {2 * width, 2}, 2);
    block("branch", branch);
    graph.add(prefix + "up", branch, trunk, 1);
    block("block1", trunk);
    graph.hand_on(graph.convolve(prefix + "tail", trunk, {width, 1}));
  }
  return graphs;
}

namespace {

using fusion_design::kGroup;
/// A column for each group of each pixel.
using Groups = Eigen::Array<float, kGroup, Eigen::Dynamic>;

/// Each group's weight, and then its features times that weight.
Groups weigh(const NetRuntime& weighers, int level, const Planes& cues) {
  using namespace fusion_design;
  const Eigen::Index pixels = cues[0].size();
  const int per_pixel = Restorer::evidence_channels(level) / kGroup;
  Groups groups;
  const auto fill = [&](NetRuntime::Maps inputs) {
    float* out = inputs[0];
    for (Eigen::Index i = 0; i < pixels; ++i) {
      for (const Plane& cue : cues) *out++ = cue(i);
    }
  };
  weighers.run(std::min(level, 1), size_of(cues[0]), fill, [&](NetRuntime::Maps outputs) {
    groups = Groups::Map(outputs[0], kGroup, pixels * per_pixel);
  });
  Eigen::ArrayXf weights = groups.row(0).transpose() + kUsualLogit;
  weights = kHeaviest * weights.logistic();
  groups.row(0) = 1;
  for (Eigen::Index i = 0; i < groups.cols(); ++i)
    groups.col(i) *= weights[i] * cues[kTrust](i / per_pixel);
  return groups;
}

}  // namespace

FusingNetwork::FusingNetwork(const Settings& settings, const ModelFile& model)
    : restorer_(Restorer(settings, model.info().scale, /*fuses=*/true), model),
      weighers_(fusion_design::weighers(), model) {}

Planes FusingNetwork::fuse(const Planes& reference, int scale, float face_width,
                           std::span<const int> frames, const Cues& cues,
                           const Workers& workers) const {
  return restorer_.restore(reference, scale, face_width, [&](int level, Size size, float* input) {
    auto sums =
        Groups::Map(input, kGroup, pixel_count(size) * Restorer::evidence_channels(level) / kGroup);
    sums = 0;
    // A few at a time bound the memory, and adding them in order keeps threads from mattering.
    const std::size_t at_once = 4 * static_cast<std::size_t>(workers.threads());
    for (std::size_t first = 0; first < frames.size(); first += at_once) {
      workers.report("fusing", static_cast<double>(first) / static_cast<double>(frames.size()));
      std::vector<Groups> weighed(std::min(at_once, frames.size() - first));
      workers.for_each(weighed.size(), [&](int i) {
        weighed[i] =
            weigh(weighers_, level, crop_replicating(cues(frames[first + i]), whole(size)));
      });
      for (const Groups& groups : weighed) sums += groups;
    }
    for (auto group : sums.colwise()) {
      // The reference counts as 1. A weight gives way to how much the noise has fallen.
      const float total = 1 + group[0];
      group /= total;
      group[0] = 1 - 1 / std::sqrt(total);
    }
  });
}

}  // namespace facesr
