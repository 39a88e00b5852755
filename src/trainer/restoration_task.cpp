#include "trainer/restoration_task.hpp"

#include <fmt/ranges.h>

#include "image/degradation.hpp"
#include "trainer/device.hpp"
#include "trainer/picture_tensors.hpp"

namespace facesr {

using torch::Tensor;

RestorationTask::RestorationTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                                 const Settings& settings)
    : RestorationTask(pictures, info, settings, Restorer(settings, info.scale),
                      [](const Lesson&) { return 1.F; }) {}

RestorationTask::RestorationTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                                 const Settings& settings, Restorer design,
                                 Curriculum::Emphasis emphasis)
    : design_(std::move(design)),
      curriculum_(pictures, info, design_, emphasis),
      degradation_(info.degradation),
      crops_in_a_part_(std::max(1.0, 1.0 * settings.integer("batch") / parts_in_a_step(settings))) {
}

RestorationTask::Examples RestorationTask::make_examples(const Sheet& sheet, Random& random) const {
  PictureStack low(sheet.count, 3, sheet.side), high(sheet.count, 3, sheet.side * sheet.scale);
  const Tensor clean = staging({sheet.count, 1, 1, 1});
  for (int i = 0; i < sheet.count; ++i) {
    Planes truth = curriculum_.draw(sheet, random);
    const Degradation damage =
        draw_degradation(degradation_, {sheet.side, sheet.side}, sheet.scale, random);
    high.put(i, truth);
    low.put(i, read_planes(to_image(damage.apply(std::move(truth), random))));
    clean.data_ptr<float>()[i] = damage.clean ? 1 : 0;
  }
  return {low.send(), high.send(), sent(clean)};
}

Exercise RestorationTask::draw(std::int64_t number, Random& random) const {
  const Sheet sheet = curriculum_.sheet(number, crops_in_a_part_, random);
  return [this, route = design_.route_with_side_exits(sheet.level, sheet.scale),
          examples = make_examples(sheet, random)](const TorchNetwork& network, double progress,
                                                   Random& chance) {
    // Examples that are used again look new in a mirror. Cues have no mirror image.
    if (examples.cues.defined() || chance.chance(0.5F))
      return loss(network, route, examples, progress, chance);
    return loss(network, route, {examples.low.flip(3), examples.high.flip(3), examples.clean},
                progress, chance);
  };
}

std::vector<Tensor> RestorationTask::restore(const TorchNetwork& network, const Route& route,
                                             const Examples& examples) const {
  return restored(network, route, examples.low);
}

Tensor RestorationTask::truth_at(int scale, const Examples& examples) {
  const Tensor truth = resized(examples.high, examples.low.size(3) * scale, Kernel::lanczos);
  // A clean picture is its own truth, whichever way it was shrunk: what is sharp stays as it is.
  return scale > 1 ? truth : truth.lerp(examples.low, examples.clean);
}

Tensor RestorationTask::loss(const TorchNetwork& network, const Route& route,
                             const Examples& examples, double progress, Random& /*random*/) const {
  // The logarithm of each crop's error keeps hard crops from drowning easy ones, as in a mean of
  // PSNRs; an error below the floor hardly counts. It starts high, or sharp crops would teach the
  // network to do nothing before it had learned to tell them from soft ones.
  constexpr double kFirstFloor = 40, kLastFloor = 6;
  const double floor = kFirstFloor * std::pow(kLastFloor / kFirstFloor, progress);
  // The eye forgives more in colour than in luma.
  constexpr double kColourWeight = 0.3;
  std::vector<Tensor> exits = restore(network, route, examples);
  for (std::size_t i = 0; i < exits.size(); ++i) {
    const MeanSquares errors(exits[i] - truth_at(route.exits[i].scale, examples));
    exits[i] = (errors.luma.add(errors.colour, kColourWeight) + floor).log().mean();
  }
  Tensor sum = exits.back();
  for (const Tensor& side_exit : std::span(exits).first(exits.size() - 1))
    sum = sum.add(side_exit, kSideExitWeight);
  return sum;
}

std::string RestorationTask::validate(const TorchNetwork& network, const Workers& workers) const {
  const std::vector<Sheet> sheets = curriculum_.exam();
  // For each scale, the sum of the gains and their number.
  std::map<int, std::pair<double, double>> gains;
  std::mutex mutex;
  workers.for_each(sheets.size(), [&](int index) {
    const at::NoGradGuard no_gradients;
    const Sheet& sheet = sheets[index];
    Random random(0, index);
    const Examples examples = make_examples(sheet, random);
    const Tensor truth = truth_at(sheet.scale, examples);
    // The 1 keeps a picture that needed nothing from counting as an infinite loss.
    const auto decibels = [&](const Tensor& pictures) {
      return 10 * (MeanSquares(pictures - truth).luma + 1).log10().sum().item<double>();
    };
    const double gain =
        decibels(resized(examples.low, truth.size(3))) -
        decibels(restore(network, design_.route(sheet.level, sheet.scale), examples).back());
    const std::lock_guard lock(mutex);
    gains[sheet.scale].first += gain;
    gains[sheet.scale].second += sheet.count;
  });
  std::vector<std::string> parts;
  parts.reserve(gains.size());
  for (const auto& [scale, gain] : gains)
    parts.push_back(fmt::format("{:+.2f} dB at {}x", gain.first / gain.second, scale));
  return parts.empty() ? "the held-out faces are too small to score"
                       : fmt::format("{} over bicubic on held-out faces", fmt::join(parts, ", "));
}

}  // namespace facesr
