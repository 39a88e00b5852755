#include "io/colour.hpp"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "base/fail.hpp"
#include "io/bytes.hpp"

namespace facesr {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using ProfileTransform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;
using ToneTable = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;

/// As many entries as the standard sRGB profile's curve has.
constexpr int kToneEntries = 1024;
/// Files round sRGB's numbers to about three decimals.
constexpr double kSameAsSrgb = 0.001;

Profile own(cmsHPROFILE profile) { return {profile, cmsCloseProfile}; }

Profile open_profile(std::string_view bytes) {
  return own(cmsOpenProfileFromMem(bytes.data(), bytes.size()));
}

std::string saved(const Profile& profile) {
  cmsUInt32Number length = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &length) == 0) return {};
  std::string bytes(length, 0);
  cmsSaveProfileToMem(profile.get(), bytes.data(), &length);
  // Little CMS records the time, which would make each run's result a different file.
  constexpr std::size_t kDateOffset = 24;
  std::string date;
  for (const int part : {2000, 1, 1, 0, 0, 0}) date += bytes_of(part, 2);
  return bytes.replace(kDateOffset, date.size(), date);
}

ToneTable tabulated(const ToneCurve& curve) {
  std::array<cmsUInt16Number, kToneEntries> table{};
  for (int i = 0; i < kToneEntries; ++i)
    table[i] = std::lround(65535 * std::clamp(curve(i / (kToneEntries - 1.0)), 0.0, 1.0));
  return {cmsBuildTabulatedToneCurve16(nullptr, table.size(), table.data()), cmsFreeToneCurve};
}

bool is_srgb(const ToneCurve& curve) {
  for (int level = 0; level <= 255; ++level) {
    if (std::abs(curve(level / 255.0) - srgb_curve(level / 255.0)) > kSameAsSrgb) return false;
  }
  return true;
}

bool is_srgb(const Primaries& primaries) {
  return std::ranges::all_of(
      std::array{&Primaries::red, &Primaries::green, &Primaries::blue, &Primaries::white},
      [&](auto corner) {
        const Chromaticity own = primaries.*corner, standard = kSrgbPrimaries.*corner;
        return std::hypot(own.x - standard.x, own.y - standard.y) <= kSameAsSrgb;
      });
}

Profile grey_profile(const ToneCurve& curve) {
  return own(cmsCreateGrayProfile(cmsD50_xyY(), tabulated(curve).get()));
}

/// H.273, table 2.
Primaries primaries_numbered(int code) {
  constexpr Chromaticity kIlluminantC{0.310, 0.316};
  switch (code) {
      // clang-format off
    case 4:  return {{0.670, 0.330}, {0.210, 0.710}, {0.140, 0.080}, kIlluminantC};    // NTSC 1953
    case 5:  return {{0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}, kD65};            // PAL
    case 6:
    case 7:  return {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, kD65};            // SMPTE C
    case 8:  return {{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, kIlluminantC};    // Film
    case 9:  return {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, kD65};            // BT.2020
    case 10: return {{1, 0},         {0, 1},         {0, 0},         {1. / 3, 1. / 3}};  // XYZ
    case 11: return {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}};  // DCI-P3
    case 12: return {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, kD65};            // Display P3
    case 22: return {{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, kD65};            // EBU 3213
    default: return kSrgbPrimaries;
      // clang-format on
  }
}

/// H.273, table 3. Television's curves describe cameras; viewers show them as sRGB.
ToneCurve curve_numbered(int code) {
  const auto logarithmic = [](double decades) {
    return [=](double sample) { return sample > 0 ? std::pow(10, decades * (sample - 1)) : 0; };
  };
  switch (code) {
      // clang-format off
    case 4:  return power_curve(2.2);
    case 5:  return power_curve(2.8);
    case 8:  return power_curve(1);
    case 9:  return logarithmic(2);
    case 10: return logarithmic(2.5);
    case 17: return power_curve(2.6);
    case 16:
    case 18: fail(ErrorCode::bad_picture, "it is an HDR picture (PQ or HLG); export it in standard range first");
    default: return srgb_curve;
      // clang-format on
  }
}

}  // namespace

double srgb_curve(double sample) {
  return sample <= 0.04045 ? sample / 12.92 : std::pow((sample + 0.055) / 1.055, 2.4);
}

ToneCurve power_curve(double exponent) {
  return [=](double sample) { return std::pow(sample, exponent); };
}

std::string profile_of(const Primaries& primaries, const ToneCurve& curve) {
  if (!(primaries.white.y > 0) || (is_srgb(primaries) && is_srgb(curve))) return {};
  const auto bright = [](Chromaticity colour) { return cmsCIExyY{colour.x, colour.y, 1}; };
  const cmsCIExyY white = bright(primaries.white);
  const cmsCIExyYTRIPLE corners{bright(primaries.red), bright(primaries.green),
                                bright(primaries.blue)};
  const ToneTable table = tabulated(curve);
  const std::array tables{table.get(), table.get(), table.get()};
  return saved(own(cmsCreateRGBProfile(&white, &corners, tables.data())));
}

std::string adobe_rgb_profile() {
  return profile_of({{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, kD65}, power_curve(563.0 / 256));
}

std::string profile_of(const CodePoints& points) {
  const ToneCurve curve = curve_numbered(points.transfer);
  const ToneCurve narrow = [&](double sample) {
    return curve(std::clamp((255 * sample - 16) / (235 - 16), 0.0, 1.0));
  };
  return profile_of(primaries_numbered(points.primaries), points.full_range ? curve : narrow);
}

std::string profile_suiting(std::string_view profile, bool grey) {
  if (profile.empty()) return {};
  const Profile given = open_profile(profile);
  if (!given) return {};
  if (cmsGetColorSpace(given.get()) == (grey ? cmsSigGrayData : cmsSigRgbData))
    return std::string(profile);

  // The pixels are neutral either way, so only the profile's response to greys matters.
  const ProfileTransform to_light(
      cmsCreateTransform(given.get(), grey ? TYPE_RGB_DBL : TYPE_GRAY_DBL,
                         own(cmsCreateXYZProfile()).get(), TYPE_XYZ_DBL,
                         INTENT_RELATIVE_COLORIMETRIC, 0),
      cmsDeleteTransform);
  if (!to_light) return {};
  const ToneCurve curve = [&](double sample) {
    const std::array neutral{sample, sample, sample};
    cmsCIEXYZ light{};
    cmsDoTransform(to_light.get(), neutral.data(), &light, 1);
    return light.Y;
  };
  if (!grey) return profile_of(kSrgbPrimaries, curve);
  return is_srgb(curve) ? "" : saved(grey_profile(curve));
}

void convert_to_srgb(Image& image, std::string_view profile) {
  const bool grey = image.channels() == 1;
  const cmsUInt32Number layout = COLORSPACE_SH(grey ? PT_GRAY : PT_RGB) |
                                 CHANNELS_SH(image.channels()) |
                                 BYTES_SH(bytes_per_sample(image.depth()));
  const Profile srgb = grey ? grey_profile(srgb_curve) : own(cmsCreate_sRGBProfile());
  // Little CMS's shortcut for grey is a coarse table, which is wrong in the shadows.
  const ProfileTransform transform(
      cmsCreateTransform(open_profile(profile).get(), layout, srgb.get(), layout,
                         INTENT_RELATIVE_COLORIMETRIC, grey ? cmsFLAGS_NOOPTIMIZE : 0),
      cmsDeleteTransform);
  if (!transform) return;  // Viewers too show a picture with a broken profile as sRGB.
  for (int y = 0; y < image.height(); ++y) {
    std::byte* row = image.data() + y * image.view().strides().row;
    cmsDoTransform(transform.get(), row, row, image.width());
  }
}

}  // namespace facesr
