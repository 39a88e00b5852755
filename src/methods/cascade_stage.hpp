#pragma once

#include <array>

#include "base/matrix.hpp"
#include "face/placement.hpp"
#include "image/degradation.hpp"

/// The geometry of one stage of `cascade`, shared by its training and its use.
namespace facesr::cascade {

/// A pixel's features: the 5x5 input patch and a 6x6 patch of the estimate at twice the input's
/// resolution, less the input patch's mean; then that mean, the contrast and a constant.
inline constexpr int kFeatures = 64;
/// Its key, which chooses the anchors: the 60 slopes of the estimate's patch, weighted toward the
/// centre and scaled to about unit length; then its place in the region, and the face's size
/// and sharpness.
inline constexpr int kKeyLength = 64;
/// Each pixel takes the mean of this many anchors' corrections.
inline constexpr int kNearest = 2;

inline constexpr int kMaxAnchors = 256;

/// The side of the correction that each input pixel predicts: its own block and half of the next.
inline int correction_side(int scale) { return scale + 2 * (scale / 2); }

/// Square regions of the low-resolution frame, shifted anew for each stage.
class Regions {
 public:
  Regions(Size frame, int side, int stage);

  int count() const { return cells_.width * cells_.height; }
  int side() const { return side_; }
  int at(Point point) const;
  Point centre(int region) const;

 private:
  int side_;
  int offset_;
  Size cells_;
};

/// A face as a stage sees it.
class StageInput {
 public:
  StageInput() = default;
  StageInput(const Plane& low, const Plane& estimate, const Similarity& to_frame);

  Point in_frame(int x, int y) const {
    return to_frame_({static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
  }
  /// Writes the features and the key of the pixel (x, y), which lies in `region`.
  void describe(int x, int y, const Regions& regions, int region, float* features,
                float* key) const;

 private:
  Plane low_;
  Plane half_;
  Similarity to_frame_;
  float size_key_ = 0;
  float sharpness_key_ = 0;
};

/// A region's anchors, laid out for searching.
class Anchors {
 public:
  /// `centres` has a row for each anchor.
  explicit Anchors(const MatrixView& centres);

  int count() const { return count_; }
  std::array<int, kNearest> nearest(const float* key) const;

 private:
  int count_;
  Matrix columns_;  // The centres transposed, padded to whole vectors.
  Vector half_norms_;
};

/// One trained stage.
struct Stage {
  Regions regions;
  std::vector<Anchors> anchors;
  /// In half precision: for each region and each of its anchors, `kFeatures` rows.
  std::vector<std::uint16_t> regressors;

  Plane correction(const StageInput& input, Size low, int scale) const;
};

/// The estimate, made to shrink back to the input if the model's degradation is exactly known.
Plane constrained(Plane estimate, const Plane& low, const Camera& camera);

}  // namespace facesr::cascade
