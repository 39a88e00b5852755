#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "facesr/image.hpp"

// However a file states its colours, they travel to its result as an ICC profile. An empty profile
// means sRGB.
namespace facesr {

struct Chromaticity {
  double x;
  double y;
};

struct Primaries {
  Chromaticity red;
  Chromaticity green;
  Chromaticity blue;
  Chromaticity white;
};

inline constexpr Chromaticity kD65{0.3127, 0.3290};
inline constexpr Primaries kSrgbPrimaries{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, kD65};

/// From a sample to linear light, both from 0 to 1.
using ToneCurve = std::function<double(double)>;

double srgb_curve(double sample);
ToneCurve power_curve(double exponent);

std::string profile_of(const Primaries& primaries, const ToneCurve& curve);
std::string adobe_rgb_profile();

/// Colours as ITU-T H.273 numbers them, in PNG's cICP chunk and HEIF's nclx box.
struct CodePoints {
  int primaries = 0;
  int transfer = 0;
  bool full_range = true;
};

/// Throws for an HDR transfer curve, which no profile can show.
std::string profile_of(const CodePoints& points);

/// A profile that shows grey, or else RGB, pixels as `profile` does. Formats forbid any other, and
/// viewers ignore it.
std::string profile_suiting(std::string_view profile, bool grey);

/// For formats that hold no profile. `profile` must suit the pixels, which have no alpha.
void convert_to_srgb(Image& image, std::string_view profile);

}  // namespace facesr
