#include "pipeline/evaluation.hpp"

#include <chrono>

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "image/resample.hpp"

namespace facesr {

ImageView trimmed_to(const ImageView& truth, Size size) {
  const auto leftover = [](int extra) { return extra >= 0 && extra < kMaxScale; };
  if (!leftover(truth.width() - size.width) || !leftover(truth.height() - size.height)) {
    fail(ErrorCode::bad_picture, "the result is {}x{}, but the truth is {}x{}", size.width,
         size.height, truth.width(), truth.height());
  }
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

  Trial trial{score(truth_, image, protocol_), taken.count()};
  for (const auto& [area, bicubic] : bicubic_in_faces_) {
    trial.face_gains.push_back(psnr_inside(area, image) - bicubic);
  }
  trial.image = std::move(image);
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

double Series::median_milliseconds() const {
  std::vector<double> times;
  std::ranges::transform(trials, std::back_inserter(times), &Trial::milliseconds);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::vector<double> Series::face_gains() const {
  std::vector<double> gains;
  for (const Trial& trial : trials)
    gains.insert(gains.end(), trial.face_gains.begin(), trial.face_gains.end());
  std::ranges::sort(gains);
  return gains;
}

}  // namespace facesr
