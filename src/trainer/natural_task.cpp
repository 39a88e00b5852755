#include "trainer/natural_task.hpp"

#include <torch/csrc/autograd/autograd.h>

#include "methods/method.hpp"
#include "trainer/device.hpp"
#include "trainer/picture_tensors.hpp"

namespace facesr {
namespace {

using torch::Tensor;

/// Faces are viewed at this width or more.
constexpr float kViewedWidth = 128;
/// Detail is coarse if it outlasts shrinking by this much.
constexpr int kCoarseCell = 4;
/// For each grey level, where the features' relative error has a weight of 1.
constexpr double kPixelWeight = 4.0 / 255;
constexpr double kAnchorWeight = 12.0 / 255;
constexpr double kSharpWeight = 30.0 / 255;

float natural_emphasis(const Lesson& lesson) {
  return lesson.widest * lesson.magnification() >= kViewedWidth ? 1.5F : 1;
}

/// A model's own core, which may be deeper than the learner's, with the learner's routes.
Restorer design_of(const ModelFile& model, const Settings& learner, int scale) {
  Settings::Values options = model.info().options;
  options["layout"] = learner.choice("layout");
  return {Settings(find_method(model.info().method).options, options), scale};
}

}  // namespace

NaturalTask::NaturalTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                         const Settings& settings, const ModelFile& faithful,
                         std::optional<FeatureNetwork> features)
    : RestorationTask(pictures, info, settings, Restorer(settings, info.scale), natural_emphasis),
      faithful_design_(design_of(faithful, settings, info.scale)),
      faithful_(graphs_of(faithful_design_.routes()), training_device()),
      features_(std::move(features)),
      adversarial_(settings.number("adversarial")) {
  faithful_.load(faithful);
}

Tensor NaturalTask::contest(const TorchNetwork& network, const Tensor& pictures,
                            const Tensor& truth) const {
  const std::int64_t side = pictures.size(3) / critic::kGranule * critic::kGranule;
  const auto cut = [side](const Tensor& stack) {
    return stack.narrow(2, 0, side).narrow(3, 0, side);
  };
  const Tensor made = cut(pictures).detach().requires_grad_(), real = cut(truth);
  const auto features_of = [&](const Tensor& stack) {
    return features_ ? (*features_)(stack) : std::vector<Tensor>();
  };
  const std::vector<Tensor> of_made = features_of(made), of_real = features_of(real);
  const Tensor verdicts = critic::judge(network, made, of_made);

  Tensor look = adversarial_ * torch::softplus(-verdicts).mean();
  for (std::size_t i = 0; i < of_real.size(); ++i) {
    look = look + (of_made[i] - of_real[i]).abs().to(torch::kFloat).mean() /
                      (of_real[i].to(torch::kFloat).mean() + 1e-6);
  }
  const Tensor gradient = torch::autograd::grad({look}, {made}, {}, /*retain_graph=*/true)[0];
  return (cut(pictures) * gradient).sum() + torch::softplus(verdicts).mean() +
         torch::softplus(-critic::judge(network, real, of_real)).mean();
}

Tensor NaturalTask::loss(const TorchNetwork& network, const Route& route, const Examples& examples,
                         double /*progress*/, Random& /*random*/) const {
  const std::vector<Tensor> anchors = [&] {
    const at::NoGradGuard no_gradients;
    return restore(faithful_, faithful_design_.route_with_side_exits(route.level, route.scale()),
                   examples);
  }();
  const std::vector<Tensor> exits = restore(network, route, examples);
  const Tensor truth = truth_at(route.scale(), examples);
  const Tensor errors = (exits.back() - truth).abs(), departure = exits.back() - anchors.back();
  // These weights are fixed. In proportion to each picture's own error, they would be set by the
  // sharp ones, and teach the network to do nothing.
  const Tensor coarse = torch::avg_pool2d(departure, kCoarseCell).abs().mean();
  const Tensor colour = (departure - departure.mean(1, true)).abs().mean();
  Tensor sum = contest(network, exits.back(), truth) + kAnchorWeight * (coarse + colour) +
               kPixelWeight * errors.mean();
  if (route.scale() == 1) sum = sum + kSharpWeight * (errors * examples.clean).mean();
  for (std::size_t i = 0; i + 1 < exits.size(); ++i)
    sum = sum.add((exits[i] - anchors[i]).abs().mean(), kSideExitWeight * kAnchorWeight);
  return sum;
}

}  // namespace facesr
