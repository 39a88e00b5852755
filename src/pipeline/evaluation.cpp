#include "pipeline/evaluation.hpp"

#include <chrono>

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

[[noreturn]] void fail_sizes(Size result, Size truth) {
  fail(ErrorCode::bad_picture, "the result is {}x{}, but the truth is {}x{}", result.width,
       result.height, truth.width, truth.height);
}

/// The 97.5th percentile of Student's t: from a table, and then by the Cornish-Fisher expansion.
double two_sided_t(std::ptrdiff_t degrees) {
  constexpr std::array kFew{12.706, 4.303, 3.182, 2.776, 2.571};
  if (degrees <= std::ssize(kFew)) return kFew[degrees - 1];
  const double part = 1 / static_cast<double>(degrees);
  return 1.95996 + part * (2.37227 + part * (2.82250 + part * 2.55585));
}

}  // namespace

ImageView trimmed_to(const ImageView& truth, Size size) {
  const auto leftover = [](int extra) { return extra >= 0 && extra < kMaxScale; };
  if (!leftover(truth.width() - size.width) || !leftover(truth.height() - size.height))
    fail_sizes(size, truth.size());
  return truth.crop(whole(size));
}

TestCase::TestCase(const ImageView& truth, const ImageView& low, int scale, bool aligned,
                   const Protocol& protocol)
    : truth_(trimmed_to(truth, low.size() * scale)),
      low_(low),
      aligned_(aligned),
      protocol_(protocol) {
  if (aligned) return;
  const Image bicubic = Engine({.method = "bicubic", .scale = scale})
                            .run(low, {.list_faces = false}, Workers())
                            .image;
  for (const Face& face : find_faces(truth_, Workers(), {FaceSizes::large})) {
    const Rect area = intersect(enclose(face.box), whole(truth_.size()));
    if (!is_empty(area)) bicubic_in_faces_.emplace_back(area, psnr_inside(area, bicubic));
  }
}

double TestCase::psnr_inside(const Rect& area, const ImageView& result) const {
  return score(truth_.crop(area), result.crop(area), {.rgb = protocol_.rgb}).psnr;
}

Trial TestCase::run(const Engine& engine) const {
  const Workers one_thread;
  const auto began = std::chrono::steady_clock::now();
  Image image = engine.run(low_, {.aligned = aligned_, .list_faces = false}, one_thread).image;
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - began;

  Trial trial = judge(std::move(image));
  trial.milliseconds = taken.count();
  const LoadedMethod& method = engine.brushes().faces;
  const int own = method.own_scale(aligned_ ? plan_crop(method, low_.size()).subject : Subject{});
  if (own != method.scale()) trial.resampled_from = own;
  return trial;
}

Trial TestCase::judge(Image result) const {
  // Another program may have kept the rows and columns that the scale leaves over.
  const Size shared = size_of(intersect(whole(result.size()), whole(truth_.size())));
  if (shared != truth_.size() ||
      std::max(result.width() - shared.width, result.height() - shared.height) >= kMaxScale)
    fail_sizes(result.size(), truth_.size());
  const ImageView image = result.view().crop(whole(shared));
  Trial trial{score(truth_, image, protocol_)};
  for (const auto& [area, bicubic] : bicubic_in_faces_) {
    trial.face_gains.push_back(psnr_inside(area, image) - bicubic);
  }
  trial.image = std::move(result);
  return trial;
}

Score Series::mean_score() const {
  Score mean;
  for (const Trial& trial : trials) {
    mean.psnr += trial.score.psnr / static_cast<double>(trials.size());
    mean.ssim += trial.score.ssim / static_cast<double>(trials.size());
  }
  return mean;
}

std::optional<Gain> Series::gain_over(const Series& baseline) const {
  std::vector<double> differences;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const double difference = trials[i].score.psnr - baseline.trials[i].score.psnr;
    if (std::isfinite(difference)) differences.push_back(difference);
  }
  const auto count = std::ssize(differences);
  if (count < 2) return std::nullopt;
  const auto all = Eigen::ArrayXd::Map(differences.data(), count);
  const double variance = (all - all.mean()).square().mean() / static_cast<double>(count - 1);
  return Gain{all.mean(), two_sided_t(count - 1) * std::sqrt(variance)};
}

std::map<int, int> Series::resampled() const {
  std::map<int, int> counts;
  for (const Trial& trial : trials) {
    if (trial.resampled_from) ++counts[*trial.resampled_from];
  }
  return counts;
}

std::optional<double> Series::median_milliseconds() const {
  std::vector<std::optional<double>> times;
  std::ranges::transform(trials, std::back_inserter(times), &Trial::milliseconds);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::vector<double> Series::face_gains() const {
  std::vector<double> gains;
  for (const Trial& trial : trials) gains.append_range(trial.face_gains);
  std::ranges::sort(gains);
  return gains;
}

}  // namespace facesr
