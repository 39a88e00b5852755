#include "trainer/crops.hpp"

#include <opencv2/imgproc.hpp>

#include "face/boxes.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

float shorter_side(const Image& picture) {
  return static_cast<float>(std::min(picture.width(), picture.height()));
}

/// A square of `side` around `centre`, from the picture shrunk by `zoom`.
Planes cut(const Image& picture, Point centre, float zoom, int side, Random& random) {
  const auto span =
      static_cast<int>(std::min(static_cast<float>(side) / zoom, shorter_side(picture)));
  const auto start = [span](float middle, int length) {
    return std::clamp(static_cast<int>(middle) - span / 2, 0, length - span);
  };
  ImageView source = picture.view().crop(
      {start(centre.x, picture.width()), start(centre.y, picture.height()), span, span});
  // Averaging whole blocks is much quicker, and loses nothing that the crop could show.
  Image averaged;
  if (const int block = span / (2 * side); block > 1) {
    averaged = Image({span / block, span / block}, picture.channels());
    cv::resize(as_mat(source.crop(whole(averaged.size() * block))), as_mat(averaged),
               as_mat(averaged).size(), 0, 0, cv::INTER_AREA);
    source = averaged;
  }
  Planes planes = read_planes(source);
  if (span != side)
    planes = resize(planes, {side, side}, random.chance(0.75F) ? Kernel::lanczos : Kernel::bicubic);
  if (random.chance(0.5F)) {
    for (Plane& plane : planes) plane.rowwise().reverseInPlace();
  }
  return planes;
}

}  // namespace

CropSource::CropSource(std::span<const TrainingFace* const> pictures)
    : aligned_(std::ranges::none_of(
          pictures, [](const TrainingFace* picture) { return picture->face.has_value(); })) {
  for (const TrainingFace* picture : pictures) {
    if (aligned_ || picture->face) {
      const Box box = aligned_ ? face_in_crop(picture->picture.size()) : picture->face->box;
      faces_.push_back({&picture->picture, box});
    } else {
      scenes_.push_back(&picture->picture);
    }
  }
  std::ranges::stable_sort(faces_, std::greater(),
                           [](const Portrait& one) { return one.box.width; });
}

std::span<const CropSource::Portrait> CropSource::at_least(float face_width) const {
  return {faces_.begin(),
          std::partition_point(faces_.begin() + 1, faces_.end(),
                               [=](const Portrait& one) { return one.box.width >= face_width; })};
}

int CropSource::side_for(float face_width, bool roomy) const {
  const std::span<const Portrait> faces = at_least(face_width);
  std::vector<float> views;
  for (std::size_t i = 0; i < faces.size(); i += faces.size() / 200 + 1)
    views.push_back(shorter_side(*faces[i].picture) / faces[i].box.width);
  std::ranges::sort(views);
  return static_cast<int>(face_width * views[views.size() * (roomy ? 92 : 40) / 100]);
}

Planes CropSource::draw_face(float face_width, int side, Random& random) const {
  const std::span<const Portrait> faces = at_least(face_width);
  const auto wanted = static_cast<float>(side);
  // A face is taken a little larger if it must be, to fill the crop; ever more so if none fits.
  for (float allowance = 1.15F;; allowance *= 1.002F) {
    const auto& [picture, box] = faces[random.below(faces.size())];
    const float least = wanted / shorter_side(*picture);
    if (least > 1 || least * box.width > allowance * face_width) continue;
    const float zoom =
        std::clamp(random.log_uniform(0.9F, 1.1F) * face_width / box.width, least, 1.F);
    const float wander = std::max(0.25F * wanted / zoom, 0.6F * box.width - wanted / zoom / 4);
    const Point centre{centre_of(box).x + random.uniform(-wander, wander),
                       centre_of(box).y + random.uniform(-wander, wander)};
    return cut(*picture, centre, zoom, side, random);
  }
}

std::optional<Planes> CropSource::draw_scene(int side, Random& random) const {
  if (scenes_.empty()) return std::nullopt;
  const Image& picture = *scenes_[random.below(scenes_.size())];
  const float least = static_cast<float>(side) / shorter_side(picture);
  if (least > 1) return std::nullopt;
  const Point anywhere{random.uniform(0, static_cast<float>(picture.width())),
                       random.uniform(0, static_cast<float>(picture.height()))};
  return cut(picture, anywhere, std::max(least, random.uniform(0.35F, 0.9F)), side, random);
}

}  // namespace facesr
