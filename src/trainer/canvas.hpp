#pragma once

#include <optional>

#include "base/random.hpp"
#include "face/pyramid.hpp"
#include "image/plane.hpp"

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

/// A square of pictures laid over one another.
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

/// Pastes parts of pictures into a collage, and keeps track of how much of each face still shows.
class Canvas {
 public:
  /// Which part of a picture is pasted. Its lengths are in widths and heights of the spot.
  struct Outline {
    enum class Shape { rectangle, bust, oval };

    /// From 0 to 1.
    float opacity(float u, float v) const;

    Shape shape;
    /// How far it reaches from the spot's centre.
    float across;
    float down;
  };

  struct Place {
    Point centre;
    float size;
    float angle;
  };

  /// The faces of a `sideways` one will lie on their sides.
  Canvas(bool sideways, Random& random);

  /// With a little change of shape, light and colour, and half of the time in a mirror.
  void paste(const Spot& spot, const Place& place, const Outline& outline);
  void add_lettering();

  /// Of every face so far, hidden or not.
  std::vector<Box> boxes() const;
  Collage finish() &&;

 private:
  /// A face in the making, with how much of it shows at a grid of points.
  struct PastedFace {
    static constexpr int kGrid = 4;

    Point point(int index) const {
      const auto along = [](int step) { return (static_cast<float>(step) + 0.5F) / kGrid; };
      const Box& box = face.box;
      return {box.x + box.width * along(index % kGrid), box.y + box.height * along(index / kGrid)};
    }

    Face face;
    Eigen::Array<float, kGrid * kGrid, 1> showing;
  };

  void blend(const cv::Mat& pixels, const cv::Mat1f& opacities, Rect area);
  void cover(const cv::Mat1f& opacities, Rect area);
  void add_faces(const LabelledPicture& picture, const cv::Matx23f& to_picture, bool mirrored,
                 const cv::Mat1f& opacities, Rect area);

  bool sideways_;
  Random& random_;
  cv::Mat3b pixels_;
  std::vector<PastedFace> faces_;
  Collage collage_;
};

}  // namespace facesr
