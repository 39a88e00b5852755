#include "trainer/natural_task.hpp"

#include <fmt/core.h>
#include <torch/csrc/autograd/autograd.h>

#include "net/pixels.hpp"
#include "trainer/device.hpp"
#include "trainer/picture_tensors.hpp"

namespace facesr {
namespace {

using torch::Tensor;

/// Faces are viewed at this width or more.
constexpr float kViewedWidth = 128;
/// In squared grey levels: an error this small is not seen.
constexpr double kLeastVariance = 4;
/// Detail is coarse if it outlasts shrinking by this much.
constexpr int kCoarseCell = 4;
constexpr double kGridWeight = 15;
/// The critic is believed more and more over this first share of a run.
constexpr double kCriticsApprenticeship = 0.05;

float natural_emphasis(const Lesson& lesson) {
  return lesson.widest * lesson.magnification() >= kViewedWidth ? 2 : 1;
}

/// Scores patches of two sizes, from a picture, its finest octave and perhaps two stages' features.
Graph design_critic(bool with_features) {
  Graph graph;
  int map = graph.convolve("critic.head", graph.input(6), {16, 1}, 3, Layer::Write::rectify);
  for (const auto& [channels, features] : {std::pair{48, 0}, {96, 64}, {128, 128}}) {
    const FeatureMap shape{channels, 2 * graph.map(map).stride};
    const std::string name = fmt::format("critic{}.", shape.stride);
    map = graph.convolve(name + "down", map, shape, 2);
    if (with_features && features > 0)
      graph.add(name + "features", graph.input(features, shape.stride), map, 1);
    graph.add(name + "b", graph.convolve(name + "a", map, shape, 3, Layer::Write::rectify), map);
    if (features == 0) continue;
    const int hidden = graph.convolve(name + "c", map, shape, 3, Layer::Write::rectify);
    graph.output(graph.convolve(name + "tail", hidden, {1, shape.stride}, 1));
  }
  return graph;
}

/// Scaled to a root mean square of 1 in each picture.
Tensor direction_of(const Tensor& gradient) {
  return gradient * (gradient.square().mean({1, 2, 3}, true) + 1e-30).rsqrt();
}

/// Scaled to a length of 1 at each pixel.
Tensor unit_features(const Tensor& features) {
  const Tensor values = features.to(torch::kFloat);
  return values * (values.square().sum(1, true) + 1e-6).rsqrt();
}

Tensor finest_octave(const Tensor& pictures) {
  return pictures - torch::avg_pool2d(pictures, 3, 1, 1, false, false);
}

/// The power of what repeats on a network's grid. That is the easiest texture for it to make.
Tensor grid_power(const Tensor& pictures, int scale) {
  const std::int64_t side = pictures.size(3);
  const std::int64_t period = std::min<std::int64_t>(2 * std::max(scale, 4), side / 2);
  const Tensor finest = finest_octave(pictures);
  const auto from = [&](std::int64_t corner) {
    return finest.narrow(2, corner, side - period).narrow(3, corner, side - period);
  };
  return (from(0) * from(period)).mean().relu();
}

}  // namespace

struct NaturalTask::Look {
  std::vector<Tensor> features;
  /// Near 1 for a photograph, and near -1 for a network's work.
  std::vector<Tensor> verdicts;

  /// The least-squares loss of Mao et al.
  Tensor distance_from(double verdict) const {
    return (verdicts[0] - verdict).square().mean() + (verdicts[1] - verdict).square().mean();
  }
};

struct NaturalTask::Pull {
  /// The way in which each pixel would look less like the truth.
  Tensor gradient;
  Tensor critics_loss;
};

NaturalTask::NaturalTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                         const Settings& settings, const ModelFile& faithful,
                         std::optional<FeatureNetwork> features)
    : RestorationTask(pictures, info, settings, Restorer(settings, info.scale), natural_emphasis),
      faithful_(RestorationTask::graphs(), training_device()),
      features_(std::move(features)),
      critic_(design_critic(features_.has_value())),
      adversarial_(settings.number("adversarial")),
      freedom_(settings.number("freedom")) {
  faithful_.load(faithful);
}

NaturalTask::Look NaturalTask::look_at(const TorchNetwork& network, const Tensor& pictures) const {
  std::vector inputs{
      torch::cat({(pictures - kMidGrey) / kInputUnit, finest_octave(pictures) / 4}, 1)};
  Look look;
  if (features_) {
    look.features = (*features_)(pictures);
    inputs.insert(inputs.end(), {look.features[1], look.features[2]});
  }
  for (Tensor& input : inputs) input = input.permute({0, 2, 3, 1}).contiguous();
  look.verdicts = network.run(critic_, inputs);
  return look;
}

NaturalTask::Pull NaturalTask::pull_on(const TorchNetwork& network, const Tensor& pictures,
                                       const Tensor& truth, double progress, Random& random) const {
  // Seen always in one place, the strides of the two judges would be printed on the result.
  const int side = static_cast<int>(pictures.size(3)), granule = critic_.granule();
  const int margin = round_up(side, granule) + granule - side;
  const int left = random.below(granule), top = random.below(granule);
  const auto moved = [&](const Tensor& stack) {
    return torch::replication_pad2d(stack, {left, margin - left, top, margin - top});
  };
  const Tensor made = pictures.detach().requires_grad_();
  const Look fake = look_at(network, moved(made)), real = look_at(network, moved(truth));
  // Only their directions count, so that no weight depends on how sure the critic is.
  const auto direction = [&](const Tensor& loss) {
    return direction_of(torch::autograd::grad({loss}, {made}, {}, /*retain_graph=*/true)[0]);
  };
  Tensor gradient = adversarial_ * std::min(1.0, progress / kCriticsApprenticeship) *
                    direction(fake.distance_from(1));
  if (features_) {
    Tensor distance = torch::zeros({}, made.device());
    for (std::size_t i = 0; i < real.features.size(); ++i)
      distance = distance -
                 (unit_features(fake.features[i]) * unit_features(real.features[i])).sum(1).mean();
    gradient += direction(distance);
  }
  return {gradient, fake.distance_from(-1) + real.distance_from(1)};
}

Tensor NaturalTask::leash(const Tensor& departure, const Tensor& variance) const {
  // In squared grey levels, coarse detail may move by this share of the variance, up to a limit.
  constexpr double kCoarseShare = 0.06, kCoarseLimit = 2.5;
  const auto size_of = [](const Tensor& pictures) {
    const MeanSquares squares(pictures);
    return squares.luma.add(squares.colour, 1.5);
  };
  const Tensor fine = size_of(departure) / variance;
  const Tensor coarse = size_of(torch::avg_pool2d(departure, kCoarseCell)) /
                        (kCoarseShare * variance).clamp_max(kCoarseLimit);
  return (4 * (fine - freedom_).relu().square() + 0.01 * fine + 0.03 * (coarse - 1).relu()).mean();
}

Tensor NaturalTask::loss(const TorchNetwork& network, const Route& route, const Examples& examples,
                         double progress, Random& random) const {
  const std::vector<Tensor> anchors = [&] {
    const at::NoGradGuard no_gradients;
    return restore(faithful_, route, examples);
  }();
  const std::vector<Tensor> exits = restore(network, route, examples);
  Tensor sum = torch::zeros({}, network.device());
  for (std::size_t i = 0; i < exits.size(); ++i) {
    const Tensor truth = truth_at(route.exits[i].scale, examples);
    const Tensor variance = MeanSquares(anchors[i] - truth).luma + kLeastVariance;
    const Tensor departure = exits[i] - anchors[i];
    const bool own = i + 1 == exits.size();
    sum = sum.add(leash(departure, variance), own ? 1 : kSideExitWeight);
    if (!own) continue;
    const auto [gradient, critics_loss] = pull_on(network, exits[i], truth, progress, random);
    const Tensor relative = departure * variance.rsqrt().view({-1, 1, 1, 1});
    sum = sum + (relative * gradient).mean() + kGridWeight * grid_power(relative, route.scale()) +
          critics_loss;
  }
  return sum;
}

}  // namespace facesr
