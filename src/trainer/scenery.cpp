#include "trainer/scenery.hpp"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "image/opencv.hpp"

namespace facesr {
namespace {

using Colour = std::array<float, 3>;

/// Sepia and other toned prints: one hue, strongest in the mid-tones.
Planes tone(const Plane& grey, Random& random) {
  const Plane depth = random.uniform(0.1F, 1) * grey * (1 - grey / 290);
  const float red = random.uniform(-0.1F, 0.5F);
  const float blue = random.uniform(-0.7F, 0.1F);
  return {grey + red * depth, grey, grey + blue * depth};
}

/// Black, white, a corner of the colour cube or anything.
Colour draw_colour(Random& random) {
  const float kind = random.uniform(0, 1), grey = random.one_of({0.F, 255.F});
  Colour colour;
  for (float& value : colour)
    value = kind < 0.4F ? grey : kind < 0.8F ? random.one_of({0.F, 255.F}) : random.uniform(0, 255);
  return colour;
}

void paint(Planes& planes, const Plane& coverage, const Colour& colour) {
  for (int c = 0; c < 3; ++c) planes[c] += coverage * (colour[c] - planes[c]);
}

Plane lettering(Size size, int scale, Random& random) {
  // Drawn large and shrunk, for strokes of any width. The fonts' capitals are 21 units high.
  const int fineness = scale >= 4 ? 2 : 4;
  const float height = static_cast<float>(scale * fineness) * random.log_uniform(5, 20);
  const int thickness = static_cast<int>(height * random.uniform(0.08F, 0.2F)) + 1;
  const int font = random.one_of({cv::FONT_HERSHEY_SIMPLEX, cv::FONT_HERSHEY_SIMPLEX,
                                  cv::FONT_HERSHEY_DUPLEX, cv::FONT_HERSHEY_COMPLEX});
  cv::Mat ink = cv::Mat::zeros(size.height * fineness, size.width * fineness, CV_8U);
  const int spacing = static_cast<int>(height * random.uniform(1.4F, 2.4F));
  for (int y = random.below(spacing); y < ink.rows + spacing; y += spacing) {
    std::string text(static_cast<std::size_t>(2 * static_cast<float>(ink.cols) / height) + 2, ' ');
    for (char& letter : text) {
      if (random.chance(0.85F)) letter = static_cast<char>(',' + random.below('z' - ',' + 1));
    }
    cv::putText(ink, text, {-random.below(spacing), y}, font, height / 21, 255, thickness);
  }
  Plane coverage(size.height, size.width);
  cv::resize(ink, ink, {size.width, size.height}, 0, 0, cv::INTER_AREA);
  ink.convertTo(as_mat(coverage), CV_32F, 1.0 / 255);
  return coverage;
}

/// Stripes or checks, from the finest that the shrunk picture can hold.
Plane pattern(Size size, int scale, Random& random) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const bool on_the_grid = random.chance(0.5F), checked = random.chance(0.5F);
  const float width = on_the_grid ? random.one_of({1.F, 1.F, 2.F, 3.F}) : random.log_uniform(1, 5);
  const float angle = on_the_grid ? random.one_of({0.F, kPi / 2}) : random.uniform(0, kPi);
  const float step = kPi / (width * static_cast<float>(scale));
  const float cosine = step * std::cos(angle), sine = step * std::sin(angle);
  return Plane::NullaryExpr(size.height, size.width, [=](int row, int column) {
    const float x = static_cast<float>(column) + 0.5F, y = static_cast<float>(row) + 0.5F;
    const auto wave = [step](float phase) {
      return std::clamp(2.5F * std::sin(phase) / step, -1.F, 1.F);
    };
    return (1 + wave(x * cosine + y * sine) * (checked ? wave(y * cosine - x * sine) : 1)) / 2;
  });
}

}  // namespace

void vary_light(Planes& planes, Random& random) {
  if (random.chance(0.25F)) {
    const float gain =
        random.chance(0.2F) ? random.uniform(0.15F, 0.55F) : random.uniform(0.55F, 1.15F);
    const float haze = random.uniform(-5, 25);
    for (Plane& plane : planes) plane = plane * gain * random.uniform(0.94F, 1.06F) + haze;
  } else if (random.chance(0.13F)) {
    // Harsh light and contrasty prints, which must not be mistaken for sharpening.
    const float middle = luma(planes).mean(), contrast = random.uniform(1.15F, 1.9F);
    for (Plane& plane : planes) plane = middle + contrast * (plane - middle);
  }
  const Plane grey = luma(planes);
  if (random.chance(0.1F)) {
    planes = random.chance(0.6F) ? Planes{grey} : tone(grey, random);
  } else if (random.chance(0.04F)) {
    const float saturation = random.uniform(1.3F, 3);
    for (Plane& plane : planes) plane = grey + saturation * (plane - grey);
    std::rotate(planes.begin(), planes.begin() + random.below(planes.size()), planes.end());
  }
  for (Plane& plane : planes) plane = plane.max(0.F).min(255.F);
}

void add_graphics(Planes& planes, int scale, Random& random) {
  planes.resize(3, Plane(planes[0]));
  const Size size = size_of(planes[0]);
  Plane band = Plane::Zero(size.height, size.width);
  const int rows = size.height / 3 + random.below(2 * size.height / 3);
  band.middleRows(random.below(size.height - rows), rows) = 1;
  if (random.chance(0.3F)) band.leftCols(random.below(size.width / 2)) = 0;

  if (random.chance(0.75F)) {
    if (random.chance(0.65F)) paint(planes, band, draw_colour(random));
    paint(planes, band * lettering(size, scale, random), draw_colour(random));
  } else {
    const float dark = std::max(0.F, random.uniform(-80, 100));
    const float light = std::min(255.F, random.uniform(150, 340));
    paint(planes, band, {dark, dark, dark});
    paint(planes, band * pattern(size, scale, random), {light, light, light});
  }
}

}  // namespace facesr
