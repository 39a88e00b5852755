#pragma once

#include <functional>
#include <optional>
#include <span>

#include "pipeline/face_plan.hpp"

namespace facesr {

/// For a caller that shows one picture as it is made, and again after each change to its faces.
struct Retouching {
  /// What the same methods made of the same area, with `earlier_plans`. Only the tiles that another
  /// face would alter are made again, and the result is exactly that of making them all.
  std::optional<ImageView> earlier = std::nullopt;
  std::span<const FacePlan> earlier_plans = {};
  /// Without `earlier`, sees each face's `crop_area` in turn, for as long as some of the background
  /// is still to be made.
  std::function<void(int face, const ImageView& enlarged)> on_face = {};
};

/// The two methods that make a picture. They are one if it treats the whole picture alike.
struct Brushes {
  const LoadedMethod& faces;
  const LoadedMethod& background;
};

/// Enlarges `area` of a picture in tiles, and fades each face over it in order.
Image paint(const Brushes& brushes, const ImageView& image, Rect area,
            std::span<const FacePlan> plans, const Workers& workers,
            const Retouching& retouching = {});

/// Fades `enlarged`, which shows `area` of the picture, to bicubic interpolation at a strength of
/// 0.
void weaken(const ImageView& image, Rect area, float strength, Image& enlarged,
            const Workers& workers);

/// Makes an `enhanced` face `unchanged` if, in `enlarged`, it is within one grey level of bicubic
/// interpolation, root mean square. `enlarged` shows the face's `crop_area`.
void confirm_status(Face& face, const ImageView& image, const ImageView& enlarged);

/// The part of a picture that `Result::crops` shows for a face.
Rect crop_area(const Face& face, Size picture);

}  // namespace facesr
