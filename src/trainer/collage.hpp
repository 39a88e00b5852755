#pragma once

#include <optional>
#include <span>

#include "base/random.hpp"
#include "face/pyramid.hpp"

namespace facesr {

/// A picture in which every face is known.
struct LabelledPicture {
  /// A face that scores less may be a mistake, so it is taught neither as a face nor as none.
  static constexpr float kSureScore = 0.72F;

  LabelledPicture(Image picture, std::vector<Face> faces, bool is_photo);

  Image picture;
  Pyramid pyramid;
  /// Each has landmarks.
  std::vector<Face> faces;
  /// Otherwise it is a portrait, with too little around its face to serve as a background.
  bool is_photo;
};

/// A part of a picture that is a face, or that was taken for one.
struct Spot {
  const LabelledPicture* picture;
  Box box;
};

/// A square of pictures laid over one another, lit and damaged as cameras do.
struct Collage {
  static constexpr int kSide = 128;

  /// Where a part of the collage came from, if that is a photo.
  std::optional<Spot> origin_of(const Box& box) const;

  struct Layer {
    const LabelledPicture* picture;
    cv::Matx23f to_picture;
  };

  Image pixels;
  /// Those that are mostly hidden, or too dark to see, have a score of 0.
  std::vector<Face> faces;
  std::vector<Layer> layers;
  /// The uppermost layer at each pixel, from 1.
  cv::Mat1b owners;
};

/// Draws endless collages: real photos, with heads and things that are not heads pasted in alike,
/// so that the pasting itself tells nothing.
class CollageSource {
 public:
  /// Throws unless there are photos, and faces in them.
  explicit CollageSource(std::span<const LabelledPicture* const> pictures);

  /// Some of the `mistakes` will be in it.
  Collage draw(std::span<const Spot> mistakes, Random& random) const;

 private:
  class Maker;

  std::vector<const LabelledPicture*> photos_;
  /// Faces in photos; faces that have shoulders, in photos or portraits; and faces cut close.
  std::vector<Spot> in_photos_;
  std::vector<Spot> busts_;
  std::vector<Spot> heads_;
};

}  // namespace facesr
