#include "trainer/crops.hpp"

#include "face/boxes.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

constexpr float kSceneShare = 0.08F;
constexpr float kMonochromeShare = 0.1F;

int shorter_side(const Image& picture) { return std::min(picture.width(), picture.height()); }

/// A square of `side` near `centre`, from the picture shrunk by `zoom`.
Planes cut(const Image& picture, Point centre, float zoom, int side, Random& random) {
  const int span =
      std::min(static_cast<int>(static_cast<float>(side) / zoom), shorter_side(picture));
  const auto start = [&](float middle, int length) {
    const float offset = random.uniform(-0.75F, -0.25F) * static_cast<float>(span);
    return std::clamp(static_cast<int>(middle + offset), 0, length - span);
  };
  const Rect area{start(centre.x, picture.width()), start(centre.y, picture.height()), span, span};
  return resize(read_planes(picture.view().crop(area)), {side, side},
                random.chance(0.7F) ? Kernel::lanczos : Kernel::bicubic);
}

void vary_exposure(Planes& planes, Random& random) {
  const float gain = random.uniform(0.55F, 1.15F);
  const float haze = random.uniform(-5, 25);
  for (Plane& plane : planes) plane = plane * gain * random.uniform(0.94F, 1.06F) + haze;
}

/// Sepia and other toned prints: one hue, strongest in the mid-tones.
Planes tone(const Plane& grey, Random& random) {
  const Plane depth = random.uniform(0.1F, 1) * grey * (1 - grey / 290);
  const float red = random.uniform(-0.1F, 0.5F);
  const float blue = random.uniform(-0.7F, 0.1F);
  return {grey + red * depth, grey, grey + blue * depth};
}

}  // namespace

CropSource::CropSource(std::span<const TrainingFace> pictures, const ModelInfo& info)
    : scale_(info.scale), degradation_(info.degradation) {
  std::vector<int> sides;
  for (const TrainingFace& picture : pictures) {
    (picture.face ? faces_ : faceless_).push_back(&picture);
    sides.push_back(shorter_side(picture.picture) / scale_);
  }
  std::ranges::sort(sides);
  typical_side_ = sides[sides.size() / 2];
}

Planes CropSource::draw_high(int side, Random& random) const {
  const auto wanted = static_cast<float>(side);
  // Pictures are never enlarged or padded, which would teach blur, so a draw may be rejected.
  // Holding on to the face width through many draws keeps the rare sizes represented.
  float width = 0;
  bool scene = false;
  for (int attempt = 0;; ++attempt) {
    if (attempt % 24 == 0) {
      width = static_cast<float>(scale_) *
              std::clamp(17.5F * std::exp(random.normal(0.36F)), 8.F, 40.F);
      scene = faces_.empty() || (!faceless_.empty() && random.chance(kSceneShare));
    }
    const auto& pool = scene ? faceless_ : faces_;
    const auto& [picture, face] = *pool[random.below(pool.size())];
    const float least = wanted / static_cast<float>(shorter_side(picture));
    if (least > 1) continue;
    if (!face) {
      const Point anywhere{random.uniform(0, static_cast<float>(picture.width())),
                           random.uniform(0, static_cast<float>(picture.height()))};
      const float zoom = faces_.empty() ? 1 : std::max(least, random.uniform(0.35F, 0.9F));
      return cut(picture, anywhere, zoom, side, random);
    }
    const float zoom = width / face->box.width;
    if (zoom >= least && zoom <= 1) return cut(picture, centre_of(face->box), zoom, side, random);
    if (attempt > 240) return cut(picture, centre_of(face->box), least, side, random);
  }
}

CropPair CropSource::draw(int side, Random& random) const {
  Planes high = draw_high(side * scale_, random);
  if (random.chance(0.5F)) {
    for (Plane& plane : high) plane.rowwise().reverseInPlace();
  }
  if (random.chance(0.3F)) vary_exposure(high, random);
  if (random.chance(kMonochromeShare)) {
    high = random.chance(0.6F) ? Planes{luma(high)} : tone(luma(high), random);
  }
  for (Plane& plane : high) plane = plane.max(0.F).min(255.F);

  Planes low = degrade_planes(high, degradation_, scale_, random);
  low.resize(3, Plane(low[0]));
  high.resize(3, Plane(high[0]));
  return {std::move(low), std::move(high)};
}

}  // namespace facesr
