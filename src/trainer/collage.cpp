#include "trainer/collage.hpp"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/face_design.hpp"
#include "image/damage.hpp"
#include "image/degradation.hpp"
#include "image/opencv.hpp"
#include "trainer/scenery.hpp"

namespace facesr {
namespace {

using face_design::size_of_face;

constexpr int kSide = Collage::kSide;
constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
/// The sizes of faces run past the sweep's, so that the judge also sees sharp close-ups.
constexpr float kSmallestFace = 8.5F;
constexpr float kLargestFace = 34;

/// Which part of a picture is pasted. Its lengths are in widths and heights of the spot.
struct Outline {
  enum class Shape { rectangle, bust, oval };

  Shape shape;
  /// How far it reaches from the spot's centre.
  float across;
  float down;

  /// From 0 to 1.
  float opacity(float u, float v) const {
    constexpr float kFeather = 0.14F;
    const auto inside_oval = [&](float width, float height, float lift) {
      const float x = u / width, y = (v + lift) / height;
      return (1 - std::sqrt(x * x + y * y)) * width;
    };
    if (shape == Shape::rectangle) return std::abs(u) < across && std::abs(v) < down ? 1 : 0;
    float depth = inside_oval(across, down, 0);
    if (shape == Shape::bust) {
      const float shoulders =
          std::min({v - 0.3F, std::min(2.2F * v - 0.75F, across) - std::abs(u), down - v});
      depth = std::max(inside_oval(0.7F, 0.68F, 0.07F), shoulders);
    }
    return std::clamp(depth / kFeather, 0.F, 1.F);
  }
};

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

LabelledPicture::LabelledPicture(Image picture, std::vector<Face> faces, bool is_photo)
    : picture(std::move(picture)),
      pyramid(this->picture),
      faces(std::move(faces)),
      is_photo(is_photo) {}

std::optional<Spot> Collage::origin_of(const Box& box) const {
  const Point centre = centre_of(box);
  const auto within = [](float place) { return std::clamp(static_cast<int>(place), 0, kSide - 1); };
  const int owner = owners(within(centre.y), within(centre.x));
  if (owner == 0 || !layers[owner - 1].picture->is_photo) return std::nullopt;
  const auto& [picture, to_picture] = layers[owner - 1];
  const float step = std::hypot(to_picture(0, 0), to_picture(1, 0));
  const float size = step * size_of_face(box);
  return Spot{picture, box_around(apply(to_picture, centre), 0.87F * size, 1.15F * size)};
}

class CollageSource::Maker {
 public:
  Maker(const CollageSource& source, std::span<const Spot> mistakes, Random& random)
      : source_(source),
        mistakes_(mistakes),
        random_(random),
        size_(random.log_uniform(kSmallestFace, kLargestFace)),
        quarter_turns_(random.chance(0.1F) ? random.one_of({1, 1, 3, 3, 2}) : 0),
        canvas_(kSide, kSide, cv::Vec3b::all(0)) {
    collage_.owners = cv::Mat1b::zeros(kSide, kSide);
  }

  Collage make() && {
    const float kind = random_.uniform(0, 1);
    const bool real_people = kind < 0.42F;
    // Where it is left out, a small photo has the black border that the sweep gives it.
    if (kind >= 0.7F || random_.chance(0.75F)) lay_scenery();
    if (kind < 0.7F) {
      const Spot spot = real_people ? face_from(source_.in_photos_) : mistake_or_anywhere();
      paste(spot, place_for(anywhere(30)), kWholePicture);
    }
    if (random_.chance(0.07F)) add_lettering();

    const float room = kSide * kSide / (size_ * size_);
    const float crowd = real_people ? random_.uniform(0, 0.04F) : random_.log_uniform(0.02F, 0.3F);
    std::vector<Point> places(std::min<long>(std::lround(crowd * room), 24));
    for (Point& place : places) place = anywhere(2);
    // Those lower in a picture are nearer.
    std::ranges::sort(places, {}, [&](Point place) { return down_at(place); });
    for (const Point& place : places) add_figure(place_for(place));
    // NOLINTNEXTLINE(modernize-loop-convert): a cover may bring faces of its own.
    for (std::size_t i = 0, count = faces_.size(); i < count; ++i) {
      if (random_.chance(0.16F)) cover_part_of(faces_[i].face.box);
    }
    return finish();
  }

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

  struct Place {
    Point centre;
    float size;
    float angle;
  };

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
    paste(anywhere_in_a_photo(1.1F * kSide), place, kWholePicture);
  }

  void add_lettering() {
    Planes planes = read_planes({canvas_.data, {kSide, kSide}, 3});
    const Planes before = planes;
    add_graphics(planes, 1, random_);
    as_mat(to_image(planes)).copyTo(canvas_);
    const Plane changed = ((planes[0] - before[0]).abs() > 1).cast<float>();
    cover(as_mat(changed), whole({kSide, kSide}));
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
      return paste(mistake_or_anywhere(), place, random_.chance(0.3F) ? head : outline);
    if (kind < 0.88F)
      paste(face_from(random_.chance(0.55F) ? source_.in_photos_ : source_.busts_), place, outline);
    // The many faces that are cut close borrow the others' shoulders, or have none.
    if (kind > 0.58F && !source_.heads_.empty()) paste(any_of(source_.heads_), place, head);
  }

  /// A hand, a mask, a hat or dark glasses.
  void cover_part_of(const Box& box) {
    const float size = size_of_face(box);
    Place place = place_for({centre_of(box).x + random_.normal(0.3F * size),
                             centre_of(box).y + random_.normal(0.35F * size)});
    place.size = size;
    paste(anywhere_in_a_photo(size_), place,
          {Outline::Shape::oval, random_.uniform(0.3F, 0.7F), random_.uniform(0.15F, 0.32F)});
  }

  void paste(const Spot& spot, const Place& place, const Outline& outline) {
    const float step = size_of_face(spot.box) / place.size;
    const float stretch = random_.log_uniform(0.93F, 1.07F);
    const bool mirrored = random_.chance(0.5F);
    const cv::Matx22f linear =
        cv::Matx22f((mirrored ? -step : step) * stretch, 0, 0, step / stretch) *
        cv::Matx22f(std::cos(place.angle), -std::sin(place.angle), std::sin(place.angle),
                    std::cos(place.angle));
    const Point anchor = centre_of(spot.box);
    const cv::Vec2f shift =
        cv::Vec2f(anchor.x, anchor.y) - linear * cv::Vec2f(place.centre.x, place.centre.y);
    const cv::Matx23f to_picture(linear(0, 0), linear(0, 1), shift[0], linear(1, 0), linear(1, 1),
                                 shift[1]);
    const float reach = std::min(
        2.F * kSide,
        1.1F * std::hypot(outline.across * spot.box.width, outline.down * spot.box.height) / step);
    const Rect area =
        intersect(enclose(box_around(place.centre, 2 * reach, 2 * reach)), whole({kSide, kSide}));
    if (is_empty(area)) return;

    cv::Matx23f from_area = to_picture;
    const Point corner =
        apply(to_picture, {static_cast<float>(area.x), static_cast<float>(area.y)});
    from_area(0, 2) = corner.x, from_area(1, 2) = corner.y;
    const cv::Mat pixels = spot.picture->pyramid.view(from_area, size_of(area));
    const cv::Mat1f opacities = opacities_of(spot, outline, from_area, size_of(area));
    collage_.layers.push_back({spot.picture, to_picture});
    blend(pixels, opacities, area);
    cover(opacities, area);
    add_faces(*spot.picture, to_picture, mirrored, opacities, area);
  }

  static cv::Mat1f opacities_of(const Spot& spot, const Outline& outline,
                                const cv::Matx23f& to_picture, Size size) {
    const Box all = as_box(whole(spot.picture->picture.size()));
    const Point anchor = centre_of(spot.box);
    const float step = std::hypot(to_picture(0, 0), to_picture(1, 0));
    cv::Mat1f opacities(size.height, size.width);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const Point at =
            apply(to_picture, {static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
        // The picture's last pixel is darkened by what lies outside.
        const float inside =
            std::min({at.x, at.y, all.width - at.x, all.height - at.y}) / step - 0.5F;
        opacities(y, x) =
            inside <= 0 ? 0
                        : std::min(inside, outline.opacity((at.x - anchor.x) / spot.box.width,
                                                           (at.y - anchor.y) / spot.box.height));
      }
    }
    return opacities;
  }

  void blend(const cv::Mat& pixels, const cv::Mat1f& opacities, Rect area) {
    const float light = random_.log_uniform(0.62F, 1.4F);
    cv::Vec3f gains;
    for (float& gain : gains.val) gain = light * random_.uniform(0.93F, 1.07F);
    const int channels = pixels.channels();
    for (int y = 0; y < area.height; ++y) {
      const auto* over = pixels.ptr<std::uint8_t>(y);
      for (int x = 0; x < area.width; ++x, over += channels) {
        const float opacity = opacities(y, x);
        if (opacity == 0) continue;
        cv::Vec3b& under = canvas_(area.y + y, area.x + x);
        for (int c = 0; c < 3; ++c) {
          const float value = gains[c] * static_cast<float>(over[channels == 3 ? c : 0]);
          under[c] = cv::saturate_cast<std::uint8_t>(
              std::lerp(static_cast<float>(under[c]), value, opacity));
        }
        if (opacity > 0.5F) collage_.owners(area.y + y, area.x + x) = collage_.layers.size();
      }
    }
  }

  static float opacity_at(const cv::Mat1f& opacities, Rect area, Point point) {
    const cv::Point at(cvFloor(point.x) - area.x, cvFloor(point.y) - area.y);
    return cv::Rect({}, opacities.size()).contains(at) ? opacities(at) : 0;
  }

  void cover(const cv::Mat1f& opacities, Rect area) {
    for (PastedFace& face : faces_) {
      for (int i = 0; i < face.showing.size(); ++i)
        face.showing[i] *= 1 - opacity_at(opacities, area, face.point(i));
    }
  }

  void add_faces(const LabelledPicture& picture, const cv::Matx23f& to_picture, bool mirrored,
                 const cv::Mat1f& opacities, Rect area) {
    cv::Matx23f to_canvas;
    cv::invertAffineTransform(to_picture, to_canvas);
    for (const Face& face : picture.faces) {
      float width = face.box.width * std::hypot(to_canvas(0, 0), to_canvas(1, 0));
      float height = face.box.height * std::hypot(to_canvas(0, 1), to_canvas(1, 1));
      if (quarter_turns_ % 2 == 1) std::swap(width, height);
      Landmarks points =
          mirrored ? face_design::with_sides_swapped(*face.landmarks) : *face.landmarks;
      for (Point& point : points) point = apply(to_canvas, point);
      PastedFace pasted{
          {box_around(apply(to_canvas, centre_of(face.box)), width, height), face.score, points},
          {}};
      for (int i = 0; i < pasted.showing.size(); ++i)
        pasted.showing[i] = opacity_at(opacities, area, pasted.point(i));
      if (pasted.showing.sum() > 0) faces_.push_back(pasted);
    }
  }

  Collage finish() {
    constexpr float kHidden = 0.22F, kPlainlySeen = 0.55F;
    for (auto& [face, showing] : faces_) {
      if (showing.mean() < kHidden) continue;
      collage_.faces.push_back(face);
      if (showing.mean() < kPlainlySeen) collage_.faces.back().score = 0;
    }
    Planes planes = read_planes({canvas_.data, {kSide, kSide}, 3});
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
    collage_.pixels = to_image(planes);
    // Teaching a face that the dark has swallowed would teach seeing faces in the dark.
    constexpr float kFaintestContrast = 1.2F;
    const Plane grey = luma(planes).max(0.F).min(255.F);
    for (Face& face : collage_.faces) {
      const auto pixels = part(grey, intersect(enclose(face.box), whole({kSide, kSide})));
      if ((pixels - pixels.mean()).abs().mean() < kFaintestContrast) face.score = 0;
    }
    return std::move(collage_);
  }

  const CollageSource& source_;
  std::span<const Spot> mistakes_;
  Random& random_;
  /// Of most of its faces.
  float size_;
  int quarter_turns_;
  cv::Mat3b canvas_;
  std::vector<PastedFace> faces_;
  Collage collage_;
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
