#pragma once

#include <span>

#include "base/random.hpp"
#include "base/workers.hpp"
#include "face/placement.hpp"
#include "facesr/model.hpp"
#include "methods/training_face.hpp"

namespace facesr {

/// The luma of one face, sharp and degraded.
struct Pair {
  Plane low = {};
  Plane high = {};
  /// From `low` to the model's low-resolution frame.
  Similarity to_frame = {};
  /// 1 where `low` shows the photo, 0 where the frame reached outside it. Empty if it never does.
  Plane inside = {};

  bool shows(Rect area) const { return inside.size() == 0 || part(inside, area).minCoeff() > 0; }
};

/// Makes training pairs from faces. Each face's first copy is the face itself, its second is
/// mirrored, and later ones are also moved a little. Copies of a face are next to each other.
class PairSource {
 public:
  /// The range of face widths, in low-resolution pixels at 4x, that `as_in_photos` draws.
  static constexpr float kSmallestFace = 8;
  static constexpr float kLargestFace = 40;

  PairSource(std::span<const TrainingFace> faces, const ModelInfo& info, std::uint64_t seed,
             const Workers& workers);

  int face_count() const { return static_cast<int>(faces_.size()); }
  /// Whether the faces came as aligned crops, all of the frame's size.
  bool aligned() const { return !faces_[0].face; }
  /// How many copies of each face make at least `pairs` pairs.
  int copies_for(int pairs) const { return (pairs + face_count() - 1) / face_count(); }

  PairSource slice(int first, int count) const {
    return {faces_.subspan(first, count), info_, seed_, workers_};
  }

  /// Pairs that fill the model's frame exactly.
  std::vector<Pair> on_frame(int copies) const;
  /// Pairs as the model will meet them in photos: of any size and unwarped, with the detector's
  /// errors in their placement. Aligned crops give the same as `on_frame`.
  std::vector<Pair> as_in_photos(int copies) const;

 private:
  using Draw = Pair (PairSource::*)(const TrainingFace&, int copy, Random&) const;

  std::vector<Pair> draw_all(Draw draw, int copies) const;
  Pair from_crop(const TrainingFace& source, int copy, Random& random) const;
  Pair warped(const TrainingFace& source, int copy, Random& random) const;
  Pair unwarped(const TrainingFace& source, int copy, Random& random) const;

  std::span<const TrainingFace> faces_;
  const ModelInfo& info_;
  std::uint64_t seed_;
  const Workers& workers_;
};

}  // namespace facesr
