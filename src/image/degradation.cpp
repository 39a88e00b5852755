#include "image/degradation.hpp"

#include <fmt/ranges.h>
#include <turbojpeg.h>

#include <array>
#include <memory>

#include "base/fail.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

using Sampling = Degradation::Sampling;

constexpr std::array<std::string_view, 7> kNames{"bicubic", "box", "aliased", "camera",
                                                 "cctv",    "fei", "mixed"};
constexpr std::array<Degradation, kNames.size()> kTypical{{
    {Sampling::bicubic},
    {Sampling::box},
    {Sampling::aliased},
    {Sampling::box, 1.2F, 2, 85},
    {Sampling::box, 2.0F, 5, 50},
    {Sampling::fei},
    {Sampling::box, 0.8F, 2},
}};

std::vector<float> mean_of(int count) {
  return std::vector(count, 1.F / static_cast<float>(count));
}

SeparableFilter sampler(Sampling sampling, Size high, int scale) {
  switch (sampling) {
    case Sampling::bicubic:
      return resampler(high, high / scale, Kernel::bicubic, Edge::trim);
    case Sampling::box:
      return convolver(high, mean_of(scale), 0, scale);
    case Sampling::aliased:
      return convolver(high, mean_of(2 - scale % 2), (scale - 1) / 2, scale);
    case Sampling::fei:
      break;
  }
  return resampler(high, high / scale)
      .after(convolver(high, mean_of(scale), -(scale - 1) / 2, 1, Edge::zero));
}

Planes through_jpeg(const Planes& planes, int quality) {
  Image image = to_image(planes);
  auto* pixels = reinterpret_cast<unsigned char*>(image.data());
  const int format = image.channels() == 1 ? TJPF_GRAY : TJPF_RGB;
  const int sampling = image.channels() == 1 ? TJSAMP_GRAY : TJSAMP_420;
  const std::unique_ptr<void, int (*)(tjhandle)> codec(tjInitTransform(), tjDestroy);
  unsigned long length = tjBufSize(image.width(), image.height(), sampling);
  std::vector<unsigned char> buffer(length);
  unsigned char* jpeg = buffer.data();
  if (tjCompress2(codec.get(), pixels, image.width(), 0, image.height(), format, &jpeg, &length,
                  sampling, quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0 ||
      tjDecompress2(codec.get(), jpeg, length, pixels, image.width(), 0, image.height(), format,
                    TJFLAG_ACCURATEDCT) != 0) {
    fail(ErrorCode::bad_picture, "the JPEG step failed: {}", tjGetErrorStr2(codec.get()));
  }
  return read_planes(image);
}

/// Half the draws are clean shrinks, as software makes them. The rest are cameras, whose blur,
/// noise and compression tend to worsen together.
Degradation draw_mixed(Random& random) {
  const bool clean = random.chance(0.52F);
  const float pick = random.uniform(0, clean ? 1 : 2.5F);
  Degradation drawn{pick < 0.37F   ? Sampling::bicubic
                    : pick < 0.63F ? Sampling::aliased
                                   : Sampling::box};
  if (clean) return drawn;
  const float severity = random.uniform(0.1F, 1);
  const auto near_severity = [&] { return std::clamp(severity + random.normal(0.17F), 0.F, 1.2F); };
  drawn.blur = 2.3F * near_severity();
  if (random.chance(0.9F)) drawn.noise = 5.5F * near_severity();
  if (random.chance(0.85F)) drawn.jpeg_quality = 100 - static_cast<int>(55 * near_severity());
  return drawn;
}

}  // namespace

SeparableFilter Degradation::shrinker(Size high, int scale) const {
  const SeparableFilter sample = sampler(sampling, high, scale);
  return blur > 0.01F ? sample.after(gaussian(high, blur * static_cast<float>(scale) / 4)) : sample;
}

Planes Degradation::apply(const Planes& high, int scale, Random& random) const {
  Planes low = shrinker(size_of(high[0]), scale)(high);
  if (noise > 0) {
    for (Plane& plane : low) {
      for (float& value : plane.reshaped<Eigen::RowMajor>()) value += random.normal(noise);
    }
  }
  return jpeg_quality > 0 ? through_jpeg(low, jpeg_quality) : low;
}

std::span<const std::string_view> degradation_names() { return kNames; }

Degradation typical_degradation(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  require(found != kNames.end(), "there is no degradation '{}'; choose from {}", name,
          fmt::join(kNames, ", "));
  return kTypical[found - kNames.begin()];
}

Degradation draw_degradation(std::string_view name, Random& random) {
  return name == "mixed" ? draw_mixed(random) : typical_degradation(name);
}

Planes degrade_planes(const Planes& high, std::string_view name, int scale, Random& random) {
  return read_planes(to_image(draw_degradation(name, random).apply(high, scale, random)));
}

}  // namespace facesr
