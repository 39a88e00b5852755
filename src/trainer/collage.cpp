#include "trainer/collage.hpp"

#include <numbers>

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/face_design.hpp"
#include "image/damage.hpp"
#include "image/degradation.hpp"
#include "trainer/scenery.hpp"

namespace facesr {
namespace {

using face_design::size_of_face;
using Outline = Canvas::Outline;
using Place = Canvas::Place;

constexpr int kSide = Collage::kSide;
constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
/// The sizes of faces run past the sweep's, so that the judge also sees sharp close-ups.
constexpr float kSmallestFace = 8.5F;
constexpr float kLargestFace = 34;

constexpr Outline kWholePicture{Outline::Shape::rectangle, 1e4, 1e4};

/// As surveillance cameras see by night: no colour, pale skin, and a hard light.
void to_infrared(Planes& planes, Random& random) {
  const Plane grey = (0.7F * planes[0] + 0.3F * planes[planes.size() / 2]).max(0.F) / 255;
  planes = {255 * random.uniform(0.8F, 1.4F) * grey.pow(random.uniform(0.6F, 1.2F))};
}

/// As on a stage, or under street lamps.
void light_in_colour(Planes& planes, Random& random) {
  const int strongest = random.one_of({0, 0, 0, 1, 2});
  for (int c = 0; c < std::ssize(planes); ++c) {
    if (c != strongest) planes[c] *= random.uniform(0.25F, 1);
  }
}

/// People pose for portraits, but in a crowd many look elsewhere.
int copies_of(const Face& face) {
  constexpr float kEyesOfATurnedFace = 0.36F;
  const Point left = face.landmarks.value()[0], right = face.landmarks.value()[1];
  return std::hypot(right.x - left.x, right.y - left.y) < kEyesOfATurnedFace * face.box.width ? 3
                                                                                              : 1;
}

}  // namespace

class CollageSource::Maker {
 public:
  Maker(const CollageSource& source, std::span<const Spot> mistakes, Random& random)
      : source_(source),
        mistakes_(mistakes),
        random_(random),
        size_(random.log_uniform(kSmallestFace, kLargestFace)),
        quarter_turns_(random.chance(0.1F) ? random.one_of({1, 1, 3, 3, 2}) : 0),
        canvas_(quarter_turns_ % 2 == 1, random) {}

  Collage make() && {
    const float kind = random_.uniform(0, 1);
    const bool real_people = kind < 0.42F;
    // Where it is left out, a small photo has the black border that the sweep gives it.
    if (kind >= 0.7F || random_.chance(0.75F)) lay_scenery();
    if (kind < 0.7F) {
      const Spot spot = real_people ? face_from(source_.in_photos_) : mistake_or_anywhere();
      canvas_.paste(spot, place_for(anywhere(30)), kWholePicture);
    }
    if (random_.chance(0.07F)) canvas_.add_lettering();

    const float room = kSide * kSide / (size_ * size_);
    const float crowd = real_people ? random_.uniform(0, 0.04F) : random_.log_uniform(0.02F, 0.3F);
    std::vector<Point> places(std::min<long>(std::lround(crowd * room), 24));
    for (Point& place : places) place = anywhere(2);
    // Those lower in a picture are nearer.
    std::ranges::sort(places, {}, [&](Point place) { return down_at(place); });
    for (const Point& place : places) add_figure(place_for(place));
    for (const Box& box : canvas_.boxes()) {
      if (random_.chance(0.16F)) cover_part_of(box);
    }
    return photographed(std::move(canvas_).finish());
  }

 private:
  Spot any_of(std::span<const Spot> spots) { return spots[random_.below(spots.size())]; }

  /// Mostly one that need not be enlarged much, since the smallest have the poorest labels.
  Spot face_from(std::span<const Spot> faces) {
    Spot face = any_of(faces);
    for (int tries = 0; tries < 3 && size_of_face(face.box) < 0.7F * size_; ++tries)
      face = any_of(faces);
    return face;
  }

  Point anywhere(float margin) {
    return {random_.uniform(margin, kSide - margin), random_.uniform(margin, kSide - margin)};
  }

  float down_at(Point place) const {
    const float angle = kQuarterTurn * static_cast<float>(quarter_turns_);
    return place.x * std::sin(angle) + place.y * std::cos(angle);
  }

  Place place_for(Point centre) {
    const float tilt = random_.normal(random_.chance(0.2F) ? 0.4F : 0.1F);
    return {centre, size_ * random_.log_uniform(0.82F, 1.22F),
            kQuarterTurn * static_cast<float>(quarter_turns_) + tilt};
  }

  /// At a zoom of at most 1.
  Spot anywhere_in_a_photo(float least_zoom) {
    const LabelledPicture* photo = source_.photos_[random_.below(source_.photos_.size())];
    const Box all = as_box(whole(photo->picture.size()));
    const float shorter = std::min(all.width, all.height);
    const float zoom = random_.log_uniform(std::clamp(least_zoom / shorter, 0.05F, 1.F), 1);
    const float margin = std::min(least_zoom / zoom, shorter) / 2;
    const Point centre{margin + random_.uniform(0, 1) * (all.width - 2 * margin),
                       margin + random_.uniform(0, 1) * (all.height - 2 * margin)};
    return {photo, box_around(centre, 0.87F * size_ / zoom, 1.15F * size_ / zoom)};
  }

  Spot mistake_or_anywhere() {
    return !mistakes_.empty() && random_.chance(0.7F) ? any_of(mistakes_)
                                                      : anywhere_in_a_photo(2 * size_);
  }

  void lay_scenery() {
    Place place = place_for({kSide / 2.F, kSide / 2.F});
    place.size = size_;
    canvas_.paste(anywhere_in_a_photo(1.1F * kSide), place, kWholePicture);
  }

  void add_figure(const Place& place) {
    using enum Outline::Shape;
    const Outline outline =
        random_.chance(0.3F)
            ? Outline{rectangle, random_.uniform(1, 2.5F), random_.uniform(0.9F, 2)}
            : Outline{bust, random_.uniform(1.1F, 1.5F), random_.uniform(1.3F, 2.6F)};
    const float kind = random_.uniform(0, 1);
    const Outline head{oval, random_.uniform(0.6F, 0.75F), random_.uniform(0.58F, 0.7F)};
    if (kind < 0.3F)
      return canvas_.paste(mistake_or_anywhere(), place, random_.chance(0.3F) ? head : outline);
    if (kind < 0.88F)
      canvas_.paste(face_from(random_.chance(0.55F) ? source_.in_photos_ : source_.busts_), place,
                    outline);
    // The many faces that are cut close borrow the others' shoulders, or have none.
    if (kind > 0.58F && !source_.heads_.empty()) canvas_.paste(any_of(source_.heads_), place, head);
  }

  /// A hand, a mask, a hat or dark glasses.
  void cover_part_of(const Box& box) {
    const float size = size_of_face(box);
    Place place = place_for({centre_of(box).x + random_.normal(0.3F * size),
                             centre_of(box).y + random_.normal(0.35F * size)});
    place.size = size;
    canvas_.paste(
        anywhere_in_a_photo(size_), place,
        {Outline::Shape::oval, random_.uniform(0.3F, 0.7F), random_.uniform(0.15F, 0.32F)});
  }

  Collage photographed(Collage collage) {
    Planes planes = read_planes(collage.pixels);
    vary_light(planes, random_);
    if (random_.chance(0.07F)) light_in_colour(planes, random_);
    if (random_.chance(0.05F)) to_infrared(planes, random_);
    if (random_.chance(0.55F)) {
      // The damage leaves a picture this small 13 real pixels a side, and so a face about 9.
      const int side = static_cast<int>(13 * std::max(1.F, size_ / 9));
      planes = draw_degradation("wild", {side, side}, 1, random_).apply(std::move(planes), random_);
    }
    if (random_.chance(0.06F)) {
      const float exposure = random_.log_uniform(0.05F, 0.3F);
      for (Plane& plane : planes) plane *= exposure;
      damage::add_noise(planes, {.sigma = random_.uniform(0, 6 * exposure)}, random_);
    }
    collage.pixels = to_image(planes);
    // Teaching a face that the dark has swallowed would teach seeing faces in the dark.
    constexpr float kFaintestContrast = 1.2F;
    const Plane grey = luma(planes).max(0.F).min(255.F);
    for (Face& face : collage.faces) {
      const auto pixels = part(grey, intersect(enclose(face.box), whole({kSide, kSide})));
      if ((pixels - pixels.mean()).abs().mean() < kFaintestContrast) face.score = 0;
    }
    return collage;
  }

  const CollageSource& source_;
  std::span<const Spot> mistakes_;
  Random& random_;
  /// Of most of its faces.
  float size_;
  int quarter_turns_;
  Canvas canvas_;
};

CollageSource::CollageSource(std::span<const LabelledPicture* const> pictures) {
  for (const LabelledPicture* picture : pictures) {
    if (picture->is_photo) photos_.push_back(picture);
    for (const Face& face : picture->faces) {
      if (face.score < LabelledPicture::kSureScore || size_of_face(face.box) < kSmallestFace)
        continue;
      const Box& box = face.box;
      const bool has_shoulders =
          box.y + 1.45F * box.height < static_cast<float>(picture->picture.height());
      for (int copy = 0; copy < copies_of(face); ++copy) {
        (has_shoulders ? busts_ : heads_).push_back({picture, box});
        if (picture->is_photo) in_photos_.push_back({picture, box});
      }
    }
  }
  require(!in_photos_.empty() && !busts_.empty(),
          "the detector needs photos that have faces in them");
}

Collage CollageSource::draw(std::span<const Spot> mistakes, Random& random) const {
  return Maker(*this, mistakes, random).make();
}

}  // namespace facesr
