// What libvips leaves unread in a TIFF file: which directories are pictures, which channel is
// alpha, the colours, and the camera's tags.

#include <tiff.h>

#include <array>
#include <cmath>

#include "io/codecs/libvips.hpp"
#include "io/codecs/tiff_directory.hpp"
#include "io/colour.hpp"

namespace facesr {
namespace {

bool is_preview_or_mask(const TiffDirectory& directory) {
  return (directory.number(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

bool holds_sensor_data(const TiffDirectory& directory) {
  constexpr std::uint64_t kLinearRaw = 34892;
  const std::uint64_t kind = directory.number(TIFFTAG_PHOTOMETRIC);
  return kind == PHOTOMETRIC_CFA || kind == kLinearRaw;
}

/// Saved selections and infrared are extra channels too.
std::vector<bool> which_extras_are_alpha(const TiffDirectory& directory) {
  constexpr std::size_t kMostChannels = 65'535;
  std::vector<bool> alphas(std::min(directory.count(TIFFTAG_EXTRASAMPLES), kMostChannels));
  for (std::size_t i = 0; i < alphas.size(); ++i)
    alphas[i] = directory.number(TIFFTAG_EXTRASAMPLES, i) != EXTRASAMPLE_UNSPECIFIED;
  return alphas;
}

/// Scientific programs put the array's shape in the description, and would misread a result by it.
bool describes_layout(std::string_view description) {
  return description.starts_with("{\"shape\"") || description.starts_with("ImageJ=") ||
         description.starts_with("<?xml");
}

/// From the colorimetry tags, which are older than profiles.
std::string stated_profile(const TiffDirectory& directory) {
  const auto corner = [&](int tag, std::size_t index) {
    return Chromaticity{directory.fraction(tag, 2 * index), directory.fraction(tag, 2 * index + 1)};
  };
  Primaries primaries = kSrgbPrimaries;
  if (directory.count(TIFFTAG_WHITEPOINT) == 2) primaries.white = corner(TIFFTAG_WHITEPOINT, 0);
  if (constexpr int kTag = TIFFTAG_PRIMARYCHROMATICITIES; directory.count(kTag) == 6)
    primaries = {corner(kTag, 0), corner(kTag, 1), corner(kTag, 2), primaries.white};

  // One table, or one for each colour, with an entry for each level.
  const std::size_t entries = directory.count(TIFFTAG_TRANSFERFUNCTION);
  if (entries == 0) return profile_of(primaries, srgb_curve);
  const auto last = static_cast<double>((entries % 3 == 0 ? entries / 3 : entries) - 1);
  return profile_of(primaries, [&](double sample) {
    return static_cast<double>(
               directory.number(TIFFTAG_TRANSFERFUNCTION, std::lround(sample * last))) /
           65535;
  });
}

}  // namespace

bool is_camera_raw(std::string_view file) {
  using namespace std::string_view_literals;
  // Olympus, Panasonic, Fujifilm, Minolta, Sigma and Canon each have containers of their own.
  constexpr std::array kStarts{"IIRO\x08"sv,        "IIRS\x08"sv, "MMOR\0"sv, "IIU\0"sv,
                               "FUJIFILMCCD-RAW"sv, "\0MRM"sv,    "FOVb"sv};
  if (std::ranges::any_of(kStarts,
                          [&](std::string_view start) { return file.starts_with(start); }) ||
      slice(file, 4, 8) == "ftypcrx " || slice(file, 6, 8) == "HEAPCCDR") {
    return true;
  }
  if (!starts_like_tiff(file)) return false;
  const TiffDirectory first(file);
  if (first.count(TIFFTAG_DNGVERSION) > 0 || slice(file, 8, 3) == "CR\2") return true;
  // Cameras write up to three or four of these.
  constexpr std::size_t kMostChildren = 8;
  for (std::size_t i = 0; i < std::min(first.count(TIFFTAG_SUBIFD), kMostChildren); ++i) {
    const TiffDirectory child = first.child(TIFFTAG_SUBIFD, i);
    if (holds_sensor_data(child) || (is_preview_or_mask(first) && !is_preview_or_mask(child)))
      return true;
  }
  return std::ranges::any_of(first.chain(), holds_sensor_data);
}

StoredPicture open_tiff(std::string_view file, std::optional<int> page) {
  const std::vector<TiffDirectory> directories = TiffDirectory(file).chain();
  if (directories.empty()) throw CodecError("its directory is missing");
  std::vector<int> pages;
  for (int i = 0; i < std::ssize(directories); ++i) {
    if (!is_preview_or_mask(directories[i])) pages.push_back(i);
  }
  if (pages.empty()) pages.push_back(0);
  const int chosen = pages[choose_page(page, static_cast<int>(pages.size()))];
  const TiffDirectory& directory = directories[chosen];

  StoredPicture picture =
      libvips().open({"tiffload_buffer", file, chosen, which_extras_are_alpha(directory)});
  Metadata& metadata = picture.metadata;
  const std::uint64_t kind = directory.number(TIFFTAG_PHOTOMETRIC);
  if (metadata.icc.empty() && kind != PHOTOMETRIC_SEPARATED && kind <= PHOTOMETRIC_YCBCR)
    metadata.icc = stated_profile(directory);
  metadata.iptc = directory.bytes(TIFFTAG_RICHTIFFIPTC);

  // Often only the first page has the credit.
  TiffTree tags = descriptive_tags(directory);
  TiffTree shared = descriptive_tags(directories[0]);
  tags.fields.merge(shared.fields);
  if (tags.children.empty()) tags.children = std::move(shared.children);
  std::erase_if(tags.fields, [](const auto& field) {
    return field.first == TIFFTAG_IMAGEDESCRIPTION && describes_layout(field.second.bytes);
  });
  metadata.exif = tags.serialised();
  return picture;
}

}  // namespace facesr
