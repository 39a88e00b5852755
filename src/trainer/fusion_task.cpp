#include "trainer/fusion_task.hpp"

#include "net/fusing_network.hpp"
#include "pipeline/frame_stack.hpp"
#include "trainer/device.hpp"
#include "trainer/picture_tensors.hpp"

namespace facesr {
namespace {

/// Clips are nearly always enlarged.
float fusion_emphasis(const Lesson& lesson) {
  return lesson.scale == 1 ? 0.3F : lesson.level > 0 ? 1.5F : lesson.scale == 8 ? 0.5F : 1;
}

}  // namespace

FusionTask::FusionTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                       const Settings& settings, VideoCodec codec)
    : RestorationTask(pictures, info, settings, Restorer(settings, info.scale, /*fuses=*/true),
                      fusion_emphasis),
      codec_(std::move(codec)) {}

std::vector<Graph> FusionTask::graphs() const {
  std::vector<Graph> all = RestorationTask::graphs();
  all.append_range(fusion_design::weighers());
  return all;
}

FusionTask::Examples FusionTask::make_examples(const Sheet& sheet, Random& random) const {
  // Large faces cost more to film, and have less to gain.
  const int others = sheet.level == 0   ? random.one_of({4, 4, 14})
                     : sheet.level == 1 ? random.one_of({4, 4, 8})
                                        : 3;
  PictureStack low(sheet.count, 3, sheet.side), high(sheet.count, 3, sheet.side * sheet.scale),
      cues(sheet.count * others, fusion_design::kCues, sheet.side);
  const torch::Tensor clean = staging({sheet.count, 1, 1, 1});
  const Rect all{0, 0, sheet.side, sheet.side};
  Planes stranger = curriculum().draw(sheet, random);
  for (int i = 0; i < sheet.count; ++i) {
    const int frames =
        1 + (random.chance(0.6F) ? others : others - random.below(others * 3 / 4 + 1));
    // A clip is enlarged from its earlier frames alone.
    const int reference = random.chance(others > 4 ? 0.1F : 0.6F) ? frames - 1
                          : random.chance(0.6F)                   ? frames / 2
                                                                  : random.below(frames);
    Planes scene = curriculum().draw(sheet, random);
    const Footage footage(scene, stranger, {frames, reference, sheet.scale, sheet.face_width},
                          codec_, random);
    stranger = std::move(scene);
    high.put(i, footage.truth);
    low.put(i, read_planes(footage.frames[reference]));
    clean.data_ptr<float>()[i] = footage.clean ? 1 : 0;
    const FrameStack stack({footage.frames.begin(), footage.frames.end()}, reference, all, all,
                           Workers());
    // The places that are left have no trust, so they count for nothing.
    for (int place = i * others; const int helper : stack.helpers())
      cues.put(place++, stack.cues(helper));
  }
  return {low.send(), high.send(), sent(clean),
          cues.send().permute({0, 2, 3, 1}).contiguous().unflatten(0, {sheet.count, others})};
}

torch::Tensor FusionTask::evidence(const TorchNetwork& network, int level,
                                   const torch::Tensor& cues) {
  using namespace fusion_design;
  static const std::vector<Graph> graphs = weighers();
  const torch::Tensor groups =
      network.run(graphs[std::min(level, 1)], std::array{cues.flatten(0, 1)})[0]
          .unflatten(0, cues.sizes().slice(0, 2))
          .unflatten(4, {-1, kGroup});
  const std::vector<torch::Tensor> halves = groups.split_with_sizes({1, kGroup - 1}, 5);
  const torch::Tensor weights =
      (halves[0] + kUsualLogit).sigmoid() * (kHeaviest * cues.narrow(4, kTrust, 1).unsqueeze(5));
  const torch::Tensor total = 1 + weights.sum(1);
  return torch::cat({1 - total.rsqrt(), (weights * halves[1]).sum(1) / total}, 4).flatten(3);
}

std::vector<torch::Tensor> FusionTask::restore(const TorchNetwork& network, const Route& route,
                                               const Examples& examples) const {
  return restored(network, route, examples.low, evidence(network, route.level, examples.cues));
}

}  // namespace facesr
