#include "pipeline/registration.hpp"

#include <Eigen/Cholesky>
#include <opencv2/imgproc.hpp>

#include "image/opencv.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

constexpr int kMostRefinements = 12;

Eigen::Vector4f cubic_weights(float t) {
  return {((-0.5F * t + 1) * t - 0.5F) * t, (1.5F * t - 2.5F) * t * t + 1,
          ((-1.5F * t + 2) * t + 0.5F) * t, (0.5F * t - 0.5F) * t * t};
}

}  // namespace

Plane sample_moved(const Plane& plane, const Motion& motion, Rect area, const Flow& flow) {
  const Plane padded = crop_replicating(plane, grow(whole(size_of(plane)), 2));
  const Eigen::Array2f limit(plane.cols(), plane.rows());
  Plane result(area.height, area.width);
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      const Eigen::Array2f at =
          (motion * (Eigen::Vector2f(area.x + x, area.y + y) + flow.at(x, y))).array() + 1;
      if (!((at > 0.5F) && (at < limit + 0.5F)).all()) {
        result(y, x) = NAN;
        continue;
      }
      const Eigen::Array2i corner = at.cast<int>();
      const Eigen::Array2f part = at - corner.cast<float>();
      result(y, x) = cubic_weights(part.y()).dot(
          padded.block<4, 4>(corner.y(), corner.x()).matrix() * cubic_weights(part.x()));
    }
  }
  return result;
}

Registrar::Registrar(const Plane& reference, Rect area)
    : area_(area),
      pattern_(part(reference, area)),
      centre_(Eigen::Vector2f(2 * area.x + area.width - 1, 2 * area.y + area.height - 1) / 2),
      radius_(static_cast<float>(std::max(area.width, area.height)) / 2) {
  // The coarse level catches large motions.
  for (const float sigma : {std::max(1.5F, radius_ / 8), kAliasingSigma}) {
    const Plane smooth = crop_replicating(gaussian_blur(reference, sigma), grow(area, 1));
    Level& level =
        levels_.emplace_back(Level{sigma, Eigen::VectorXf(area.width * area.height), {}});
    level.slopes.resize(level.values.size(), 8);
    for (int y = 0, i = 0; y < area.height; ++y) {
      for (int x = 0; x < area.width; ++x, ++i) {
        const Eigen::Vector2f from_centre =
            (Eigen::Vector2f(area.x + x, area.y + y) - centre_) / radius_;
        const float across = (smooth(y + 1, x + 2) - smooth(y + 1, x)) / 2;
        const float down = (smooth(y + 2, x + 1) - smooth(y, x + 1)) / 2;
        level.values[i] = smooth(y + 1, x + 1);
        level.slopes.row(i) << across * from_centre.x(), across * from_centre.y(), across,
            down * from_centre.x(), down * from_centre.y(), down, (level.values[i] - 128) / 64, 1;
      }
    }
  }
}

Motion Registrar::search(const Plane& frame, const Motion& guess) const {
  // A runner moves by a third of his face in a frame.
  const int reach = static_cast<int>(std::ceil(0.7F * radius_));
  constexpr float kClearlyBetter = 0.05F;
  const Plane around = sample_moved(frame, guess, grow(area_, reach));
  cv::Mat1f likeness;
  cv::matchTemplate(as_mat(Plane(around.isFinite().select(around, pattern_.mean()))),
                    as_mat(pattern_), likeness, cv::TM_CCOEFF_NORMED);
  likeness(reach, reach) += kClearlyBetter;
  cv::Point best;
  cv::minMaxLoc(likeness, nullptr, nullptr, nullptr, &best);
  return guess *
         Eigen::Translation2f(Eigen::Vector2i(best.x - reach, best.y - reach).cast<float>());
}

bool Registrar::refine(const Level& level, const Plane& frame, Motion& motion) const {
  const Plane smooth = gaussian_blur(frame, level.sigma);
  Eigen::Vector2f exposure(0, 0);
  for (int round = 0; round < kMostRefinements; ++round) {
    const Eigen::ArrayXf raw = sample_moved(smooth, motion, area_).reshaped<Eigen::RowMajor>() -
                               (level.values + level.slopes.rightCols<2>() * exposure).array();
    const Eigen::ArrayXf inside = raw.isFinite().cast<float>();
    if (inside.mean() < 0.4F) return false;
    const Eigen::ArrayXf errors = raw.isFinite().select(raw, 0);
    const float usual = 2 * errors.abs().sum() / inside.sum() + 0.5F;
    const Eigen::VectorXf weights = inside / (1 + (errors / usual).square()).square();

    const Eigen::Matrix<float, Eigen::Dynamic, 8> weighted = weights.asDiagonal() * level.slopes;
    Eigen::Matrix<float, 8, 8> system = weighted.transpose().lazyProduct(level.slopes);
    system.diagonal().array() += 1e-3F * weights.sum();  // A featureless area stays where it is.
    const Eigen::Matrix<float, 8, 1> change =
        system.ldlt().solve(weighted.transpose() * errors.matrix());

    Motion step = Motion::Identity();
    step.linear() += Eigen::Matrix2f{{change[0], change[1]}, {change[3], change[4]}} / radius_;
    step.translation() = Eigen::Vector2f(change[2], change[5]) + centre_ - step.linear() * centre_;
    motion = motion * step.inverse();
    exposure += change.tail<2>();
    if (change.head<6>().norm() < 0.01F * level.sigma * level.sigma) break;
  }
  return true;
}

std::optional<Motion> Registrar::find(const Plane& frame, const Motion& guess) const {
  Motion motion = search(frame, guess);
  for (const Level& level : levels_) {
    if (!refine(level, frame, motion)) return std::nullopt;
  }
  const bool plausible = (motion.linear() - Eigen::Matrix2f::Identity()).norm() < 0.5F;
  return plausible ? std::optional(motion) : std::nullopt;
}

}  // namespace facesr
