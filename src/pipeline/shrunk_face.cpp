#include "pipeline/shrunk_face.hpp"

#include "face/blend.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

/// The copy's face has this share of the greatest width that the network takes.
constexpr float kShareOfWidest = 0.85F;

/// In strips, since the whole of a large window would not fit in memory as planes.
Planes shrink(const ImageView& view, Size size) {
  constexpr int kStrip = 64;
  Planes narrow;
  for (const Rect& strip : split_into_tiles(whole(view.size()), {view.width(), kStrip})) {
    const Planes rows =
        resize(read_colour(view.crop(strip)), {size.width, strip.height}, Kernel::lanczos);
    narrow.resize(rows.size(), Plane(view.height(), size.width));
    for (std::size_t c = 0; c < rows.size(); ++c)
      narrow[c].middleRows(strip.y, strip.height) = rows[c];
  }
  return resize(narrow, size, Kernel::lanczos);
}

Size size_of_copy(const FacePlan& plan, float face_width) {
  const auto shrunk = [zoom = face_width / plan.subject.face_width](int length) {
    return static_cast<int>(std::ceil(zoom * static_cast<float>(length)));
  };
  return {shrunk(plan.window.width), shrunk(plan.window.height)};
}

float width_in_copy(const LoadedMethod& method) {
  return kShareOfWidest * static_cast<float>(method.model()->info().max_face);
}

/// The local regression of one plane's finest octave on another's, from 0 to 1.
Plane share_kept(const Plane& before, const Plane& after) {
  // In squared grey levels: detail as faint as rounding counts as kept.
  constexpr float kRounding = 0.1F;
  const SeparableFilter smooth = gaussian(size_of(before), 1),
                        nearby = gaussian(size_of(before), 4);
  const Plane fine = before - smooth(before);
  const Plane shared = nearby(Plane(fine * (after - smooth(after)))) + kRounding;
  return (shared / (nearby(Plane(fine.square())) + kRounding)).max(0.F).min(1.F);
}

}  // namespace

ShrunkFace::ShrunkFace(const ImageView& image, const FacePlan& plan, const LoadedMethod& method)
    : plan_(plan),
      copy_(shrink(image.crop(plan.window), size_of_copy(plan, width_in_copy(method)))),
      restored_(resize(method.method().enlarge(copy_, 1, {.face_width = width_in_copy(method)}),
                       size_of(copy_[0]))),
      kept_(share_kept(luma(copy_), luma(restored_))),
      to_window_(resampler(size_of(kept_), size_of(plan.window), Kernel::lanczos)) {}

void ShrunkFace::repair(Planes& colour, Rect area) const {
  const Rect shared = intersect(plan_.window, area);
  if (is_empty(shared)) return;
  const SeparableFilter enlarge = to_window_.part(relative_to(plan_.window, shared));
  const Plane weights = plan_.shrunk * face_mask(plan_.box, shared, 1);
  const Plane kept = enlarge(kept_);
  for (std::size_t c = 0; c < colour.size(); ++c) {
    auto pixels = part(colour[c], relative_to(area, shared));
    pixels += weights * (enlarge(restored_[c]) + kept * (pixels - enlarge(copy_[c])) - pixels);
  }
}

}  // namespace facesr
