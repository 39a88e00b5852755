#include "pipeline/painter.hpp"

#include "face/blend.hpp"
#include "face/boxes.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"
#include "pipeline/shrunk_face.hpp"

namespace facesr {
namespace {

/// Larger tiles waste less on their margins but need more memory. A frame of CIF video is one tile.
constexpr Size kBackgroundTile{352, 288};
/// Every network's granule divides it.
constexpr int kTileStep = 8;
/// Faces are estimated until their windows have this many pixels, and then blended in order, a
/// tile at a time. Both bound memory.
constexpr std::int64_t kFaceBatchPixels = 100'000;
constexpr Size kFaceTile{96, 96};

/// Bicubic interpolation of `area`, as it would be in the whole picture.
Planes interpolated_part(const ImageView& image, Rect area, int scale) {
  const Rect window = intersect(grow(area, kernel_radius(Kernel::bicubic) + colour_reach(image)),
                                whole(image.size()));
  return resampler(size_of(window), size_of(window) * scale)
      .part(relative_to(window, area) * scale)(read_colour(image.crop(window)));
}

class Painter {
 public:
  Painter(const Brushes& brushes, const ImageView& image, Rect area,
          std::span<const FacePlan> plans, const Workers& workers, const Retouching& retouching)
      : brushes_(brushes),
        image_(image),
        area_(area),
        plans_(plans),
        workers_(workers),
        retouching_(retouching),
        scale_(brushes.background.scale()),
        canvas_(size_of(area) * scale_, image.channels(), image.depth()),
        blank_(split_into_tiles(area, kBackgroundTile, kTileStep)) {}

  Image paint() && {
    if (retouching_.earlier) keep_unaltered_tiles();
    const std::vector<int> faces = faces_to_show();
    if (std::ranges::any_of(faces, [&](int face) { return hides_background(plans_[face]); }))
      blank_.clear();
    shrink_wide_faces();
    steps_ = static_cast<double>(blank_.size() + faces.size());

    for (auto next = faces.begin(); next != faces.end();) {
      const auto first = next;
      for (std::int64_t pixels = 0; next != faces.end() && pixels < kFaceBatchPixels; ++next) {
        // At 8x, a small face's estimate is four times the size.
        pixels += pixel_count(size_of(plans_[*next].window)) * (scale_ > 4 ? 4 : 1);
      }
      paint_batch({first, next}, take_blank_tiles_under({first, next}));
    }
    paint_batch({}, blank_);
    // A face that reaches into a kept tile has been faded over it a second time.
    copy_kept_tiles();
    return std::move(canvas_);
  }

 private:
  bool is_watched() const { return retouching_.on_face && !retouching_.earlier; }
  Rect place_of(Rect part) const { return relative_to(area_, part) * scale_; }
  Rect crop_of(const FacePlan& plan) const { return crop_area({plan.box}, image_.size()); }
  Rect masked_part(const FacePlan& plan) const {
    return intersect(intersect(mask_extent(plan.box), plan.window), area_);
  }
  Rect window_for(Rect tile) const {
    return brushes_.background.window_for(tile, image_.size(), colour_reach(image_));
  }

  bool alters(const FacePlan& plan, Rect tile) const {
    return (plan.own_grid > 0 && touch(masked_part(plan), tile)) ||
           (plan.shrunk > 0 && touch(plan.window, window_for(tile)));
  }

  bool alters_a_blank_tile(const FacePlan& plan) const {
    return std::ranges::any_of(blank_, [&](Rect tile) { return alters(plan, tile); });
  }

  bool hides_background(const FacePlan& plan) const {
    const Box all = as_box(whole(image_.size()));
    return plan.own_grid == 1 && shared_area(plan.box, all) == area_of(all) && !image_.has_alpha();
  }

  /// Takes the tiles for which `wanted` holds out of the blank ones.
  template <class Predicate>
  std::vector<Rect> take_blank_tiles(const Predicate& wanted) {
    const auto taken = std::stable_partition(blank_.begin(), blank_.end(), std::not_fn(wanted));
    std::vector<Rect> tiles(taken, blank_.end());
    blank_.erase(taken, blank_.end());
    return tiles;
  }

  std::vector<Rect> take_blank_tiles_under(std::span<const int> faces) {
    return take_blank_tiles([&](Rect tile) {
      return std::ranges::any_of(faces, [&](int face) {
        return touch(tile, masked_part(plans_[face])) || touch(tile, crop_of(plans_[face]));
      });
    });
  }

  void keep_unaltered_tiles() {
    const std::vector<FacePlan> changed = differences(retouching_.earlier_plans, plans_);
    kept_ = take_blank_tiles([&](Rect tile) {
      return std::ranges::none_of(changed, [&](const FacePlan& one) { return alters(one, tile); });
    });
    copy_kept_tiles();
  }

  void copy_kept_tiles() {
    for (const Rect& tile : kept_) {
      as_mat(retouching_.earlier->crop(place_of(tile)))
          .copyTo(as_mat(canvas_.view().crop(place_of(tile))));
    }
  }

  std::vector<int> faces_to_show() const {
    std::vector<int> faces;
    for (int face = 0; face < std::ssize(plans_); ++face) {
      if (is_watched() || alters_a_blank_tile(plans_[face])) faces.push_back(face);
    }
    return faces;
  }

  void shrink_wide_faces() {
    std::vector<const FacePlan*> wide;
    for (const FacePlan& plan : plans_) {
      if (plan.shrunk > 0 && alters_a_blank_tile(plan)) wide.push_back(&plan);
    }
    shrunk_.resize(wide.size());
    workers_.for_each(wide.size(),
                      [&](int i) { shrunk_[i].emplace(image_, *wide[i], brushes_.faces); });
  }

  void paint_batch(std::span<const int> faces, const std::vector<Rect>& tiles) {
    const std::size_t count = faces.size() + tiles.size();
    if (count == 0) return;
    const Workers workers = workers_.reporting_to([&](std::string_view stage, double fraction) {
      workers_.report(stage, (steps_done_ + fraction * static_cast<double>(count)) / steps_);
      return true;
    });
    std::vector<Planes> estimates(faces.size());
    workers.for_each("enlarging", count, [&](int i) {
      if (i >= std::ssize(faces)) return paint_background(tiles[i - faces.size()]);
      const FacePlan& plan = plans_[faces[i]];
      if (plan.own_grid == 0) return;
      estimates[i] =
          plan.estimate.valid()
              ? plan.estimate.get()
              : brushes_.faces.estimate(read_colour(image_.crop(plan.window)), plan.subject);
    });
    steps_done_ += static_cast<double>(count);

    for (std::size_t i = 0; i < faces.size(); ++i) {
      const FacePlan& plan = plans_[faces[i]];
      if (plan.own_grid == 0 || is_empty(masked_part(plan))) continue;
      const std::vector<Rect> parts = split_into_tiles(masked_part(plan), kFaceTile);
      workers_.for_each(parts.size(), [&](int j) { fade_in(plan, estimates[i], parts[j]); });
    }
    if (!is_watched() || blank_.empty()) return;
    for (const int face : faces)
      retouching_.on_face(face, canvas_.view().crop(place_of(crop_of(plans_[face]))));
  }

  void paint_background(Rect tile) {
    const Rect window = window_for(tile);
    Planes low = read_colour(image_.crop(window));
    for (const std::optional<ShrunkFace>& face : shrunk_) face->repair(low, window);
    Planes high = brushes_.background.enlarge(low);
    if (image_.has_alpha()) {
      const Kernel kernel =
          brushes_.background.spec().name == "nearest" ? Kernel::nearest : Kernel::bicubic;
      high.push_back(resize(read_planes(image_.crop(window)).back(), size_of(high[0]), kernel));
    }
    const Rect place = place_of(tile);
    write_planes(high, relative_to(window, tile) * scale_, canvas_, place.x, place.y);
  }

  void fade_in(const FacePlan& plan, const Planes& estimate, Rect part) {
    const Planes high =
        brushes_.faces.finish(estimate, size_of(plan.window), relative_to(plan.window, part));
    const Rect place = place_of(part);
    if (hides_background(plan))
      return write_planes(high, whole(size_of(place)), canvas_, place.x, place.y);
    blend_into(high, plan.own_grid * face_mask(plan.box, part, scale_), place, canvas_);
  }

  const Brushes& brushes_;
  const ImageView& image_;
  Rect area_;
  std::span<const FacePlan> plans_;
  const Workers& workers_;
  const Retouching& retouching_;
  int scale_;
  Image canvas_;
  /// The tiles whose background is still to be made, and those that stay as they were earlier.
  std::vector<Rect> blank_;
  std::vector<Rect> kept_;
  std::vector<std::optional<ShrunkFace>> shrunk_;
  /// Faces and tiles.
  double steps_ = 0;
  double steps_done_ = 0;
};

}  // namespace

Image paint(const Brushes& brushes, const ImageView& image, Rect area,
            std::span<const FacePlan> plans, const Workers& workers, const Retouching& retouching) {
  return Painter(brushes, image, area, plans, workers, retouching).paint();
}

void weaken(const ImageView& image, Rect area, float strength, Image& enlarged,
            const Workers& workers) {
  const int scale = enlarged.width() / area.width;
  const std::vector<Rect> tiles = split_into_tiles(area, kFaceTile);
  workers.for_each(tiles.size(), [&](int i) {
    const Rect place = relative_to(area, tiles[i]) * scale;
    blend_into(interpolated_part(image, tiles[i], scale),
               Plane::Constant(place.height, place.width, 1 - strength), place, enlarged);
  });
}

void confirm_status(Face& face, const ImageView& image, const ImageView& enlarged) {
  if (face.status != FaceStatus::enhanced) return;
  const Rect shown = crop_area(face, image.size());
  const Rect area = intersect(enclose(face.box), shown);
  const int scale = enlarged.width() / shown.width;
  auto allowance = static_cast<float>(pixel_count(size_of(area) * scale));
  for (const Rect& strip : split_into_tiles(area, {kBackgroundTile.width, 8})) {
    const Plane smooth = luma(interpolated_part(image, strip, scale)).max(0.F).min(255.F);
    const Plane actual = luma(read_colour(enlarged.crop(relative_to(shown, strip) * scale)));
    allowance -= (smooth - actual).square().sum();
    if (allowance < 0) return;
  }
  face.status = FaceStatus::unchanged;
}

Rect crop_area(const Face& face, Size picture) {
  return intersect(enclose(expand(face.box, 1.5F)), whole(picture));
}

}  // namespace facesr
