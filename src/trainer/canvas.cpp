#include "trainer/canvas.hpp"

#include <opencv2/imgproc.hpp>
#include <ranges>

#include "face/boxes.hpp"
#include "face/face_design.hpp"
#include "image/opencv.hpp"
#include "trainer/scenery.hpp"

namespace facesr {
namespace {

using face_design::size_of_face;

constexpr Rect kWholeCanvas{0, 0, Collage::kSide, Collage::kSide};

cv::Mat1f opacities_of(const Spot& spot, const Canvas::Outline& outline,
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

float opacity_at(const cv::Mat1f& opacities, Rect area, Point point) {
  const cv::Point at(cvFloor(point.x) - area.x, cvFloor(point.y) - area.y);
  return cv::Rect({}, opacities.size()).contains(at) ? opacities(at) : 0;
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

float Canvas::Outline::opacity(float u, float v) const {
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

Canvas::Canvas(bool sideways, Random& random)
    : sideways_(sideways),
      random_(random),
      pixels_(Collage::kSide, Collage::kSide, cv::Vec3b::all(0)) {
  collage_.owners = cv::Mat1b::zeros(pixels_.size());
}

void Canvas::paste(const Spot& spot, const Place& place, const Outline& outline) {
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
      2.F * Collage::kSide,
      1.1F * std::hypot(outline.across * spot.box.width, outline.down * spot.box.height) / step);
  const Rect area =
      intersect(enclose(box_around(place.centre, 2 * reach, 2 * reach)), kWholeCanvas);
  if (is_empty(area)) return;

  cv::Matx23f from_area = to_picture;
  const Point corner = apply(to_picture, {static_cast<float>(area.x), static_cast<float>(area.y)});
  from_area(0, 2) = corner.x, from_area(1, 2) = corner.y;
  const cv::Mat pixels = spot.picture->pyramid.view(from_area, size_of(area));
  const cv::Mat1f opacities = opacities_of(spot, outline, from_area, size_of(area));
  collage_.layers.push_back({spot.picture, to_picture});
  blend(pixels, opacities, area);
  cover(opacities, area);
  add_faces(*spot.picture, to_picture, mirrored, opacities, area);
}

void Canvas::add_lettering() {
  Planes planes = read_planes({pixels_.data, size_of(kWholeCanvas), 3});
  const Planes before = planes;
  add_graphics(planes, 1, random_);
  as_mat(to_image(planes)).copyTo(pixels_);
  const Plane changed = ((planes[0] - before[0]).abs() > 1).cast<float>();
  cover(as_mat(changed), kWholeCanvas);
}

std::vector<Box> Canvas::boxes() const {
  return faces_ | std::views::transform([](const PastedFace& one) { return one.face.box; }) |
         std::ranges::to<std::vector>();
}

Collage Canvas::finish() && {
  constexpr float kHidden = 0.22F, kPlainlySeen = 0.55F;
  for (auto& [face, showing] : faces_) {
    if (showing.mean() < kHidden) continue;
    collage_.faces.push_back(face);
    if (showing.mean() < kPlainlySeen) collage_.faces.back().score = 0;
  }
  collage_.pixels = Image(ImageView(pixels_.data, size_of(kWholeCanvas), 3));
  return std::move(collage_);
}

void Canvas::blend(const cv::Mat& pixels, const cv::Mat1f& opacities, Rect area) {
  const float light = random_.log_uniform(0.62F, 1.4F);
  cv::Vec3f gains;
  for (float& gain : gains.val) gain = light * random_.uniform(0.93F, 1.07F);
  const int channels = pixels.channels();
  for (int y = 0; y < area.height; ++y) {
    const auto* over = pixels.ptr<std::uint8_t>(y);
    for (int x = 0; x < area.width; ++x, over += channels) {
      const float opacity = opacities(y, x);
      if (opacity == 0) continue;
      cv::Vec3b& under = pixels_(area.y + y, area.x + x);
      for (int c = 0; c < 3; ++c) {
        const float value = gains[c] * static_cast<float>(over[channels == 3 ? c : 0]);
        under[c] = cv::saturate_cast<std::uint8_t>(
            std::lerp(static_cast<float>(under[c]), value, opacity));
      }
      if (opacity > 0.5F) collage_.owners(area.y + y, area.x + x) = collage_.layers.size();
    }
  }
}

void Canvas::cover(const cv::Mat1f& opacities, Rect area) {
  for (PastedFace& face : faces_) {
    for (int i = 0; i < face.showing.size(); ++i)
      face.showing[i] *= 1 - opacity_at(opacities, area, face.point(i));
  }
}

void Canvas::add_faces(const LabelledPicture& picture, const cv::Matx23f& to_picture, bool mirrored,
                       const cv::Mat1f& opacities, Rect area) {
  cv::Matx23f to_canvas;
  cv::invertAffineTransform(to_picture, to_canvas);
  for (const Face& face : picture.faces) {
    float width = face.box.width * std::hypot(to_canvas(0, 0), to_canvas(1, 0));
    float height = face.box.height * std::hypot(to_canvas(0, 1), to_canvas(1, 1));
    if (sideways_) std::swap(width, height);
    Landmarks points =
        mirrored ? face_design::with_sides_swapped(*face.landmarks) : *face.landmarks;
    for (Point& point : points) point = apply(to_canvas, point);
    PastedFace pasted{
        {box_around(apply(to_canvas, centre_of(face.box)), width, height), face.score, points}, {}};
    for (int i = 0; i < pasted.showing.size(); ++i)
      pasted.showing[i] = opacity_at(opacities, area, pasted.point(i));
    if (pasted.showing.sum() > 0) faces_.push_back(pasted);
  }
}

}  // namespace facesr
