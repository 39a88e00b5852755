#include "image/degradation.hpp"

#include <fmt/ranges.h>

#include <array>

#include "base/fail.hpp"
#include "image/codecs.hpp"
#include "image/damage.hpp"
#include "image/wild.hpp"

namespace facesr {
namespace {

/// A camera, and then JPEG unless its quality is 0.
struct Recorder {
  Camera camera;
  int jpeg_quality = 0;
};

constexpr std::array<std::string_view, 8> kNames{"bicubic", "box", "aliased", "camera",
                                                 "cctv",    "fei", "mixed",   "wild"};
constexpr std::array<Recorder, kNames.size()> kTypical{{
    {.camera = {Camera::Sampling::bicubic}},
    {.camera = {Camera::Sampling::box}},
    {.camera = {Camera::Sampling::aliased}},
    {.camera = {.blur = 1.2F, .noise = 2}, .jpeg_quality = 85},
    {.camera = {.blur = 2.0F, .noise = 5}, .jpeg_quality = 50},
    {.camera = {Camera::Sampling::fei}},
    {.camera = {.blur = 0.8F, .noise = 2}},
    {.camera = {.blur = 0.8F, .noise = 2}},
}};

const Recorder& typical_recorder(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  require(found != kNames.end(), "there is no degradation '{}'; choose from {}", name,
          fmt::join(kNames, ", "));
  return kTypical[found - kNames.begin()];
}

/// Half the draws are clean shrinks, as software makes them. The rest are cameras, whose blur,
/// noise and compression tend to worsen together.
Recorder draw_mixed(Random& random) {
  using enum Camera::Sampling;
  const bool clean = random.chance(0.52F);
  const float pick = random.uniform(0, clean ? 1 : 2.5F);
  Recorder drawn{{pick < 0.37F ? bicubic : pick < 0.63F ? aliased : box}};
  if (clean) return drawn;
  const float severity = random.uniform(0.1F, 1);
  const auto near_severity = [&] { return std::clamp(severity + random.normal(0.17F), 0.F, 1.2F); };
  drawn.camera.blur = 2.3F * near_severity();
  if (random.chance(0.9F)) drawn.camera.noise = 5.5F * near_severity();
  if (random.chance(0.85F)) drawn.jpeg_quality = 100 - static_cast<int>(55 * near_severity());
  return drawn;
}

Degradation degradation_of(const Recorder& recorder, int scale) {
  const auto record = [recorder, scale](Degradation::Shot& shot) {
    shot.planes = recorder.camera.shrinker(size_of(shot.planes[0]), scale)(shot.planes);
    if (recorder.camera.noise > 0)
      damage::add_noise(shot.planes, {.sigma = recorder.camera.noise}, shot.random);
    if (recorder.jpeg_quality > 0)
      shot.planes = Codec{.quality = recorder.jpeg_quality}.round_trip(shot.planes);
  };
  const bool clean =
      recorder.camera.blur == 0 && recorder.camera.noise == 0 && recorder.jpeg_quality == 0;
  return {.scale = scale, .camera = recorder.camera, .stages = {record}, .clean = clean};
}

}  // namespace

Planes Degradation::apply(Planes high, Random& random) const {
  const Size size = size_of(high[0]) / scale;
  Shot shot{std::move(high), size, random};
  for (const Stage& stage : stages) stage(shot);
  return std::move(shot.planes);
}

std::span<const std::string_view> degradation_names() { return kNames; }

Camera typical_camera(std::string_view name) { return typical_recorder(name).camera; }

Degradation draw_degradation(std::string_view name, Size low, int scale, Random& random) {
  if (name != "mixed" && name != "wild") return degradation_of(typical_recorder(name), scale);
  // Sharp pictures and plain cameras are common in the wild too. Without enlargement there is
  // less to learn from them.
  const bool plain = name == "mixed" || random.chance(scale > 1 ? 0.45F : 0.2F);
  return plain ? degradation_of(draw_mixed(random), scale) : draw_history(low, scale, random);
}

Planes degrade_planes(const Planes& high, std::string_view name, int scale, Random& random) {
  const Degradation degradation = draw_degradation(name, size_of(high[0]) / scale, scale, random);
  return read_planes(to_image(degradation.apply(high, random)));
}

}  // namespace facesr
