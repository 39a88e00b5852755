// What libvips leaves unread in a HEIC or AVIF file: sequences, which items are pictures, and
// colours stated by number.

#include <array>
#include <set>

#include "base/fail.hpp"
#include "io/bytes.hpp"
#include "io/codecs/heif_items.hpp"
#include "io/codecs/libvips.hpp"
#include "io/colour.hpp"

namespace facesr {
namespace {

bool has_brand(std::string_view start, std::initializer_list<std::string_view> wanted) {
  if (slice(start, 4, 4) != "ftyp") return false;
  for (std::string_view brands = box_at(start, {"ftyp"}); !brands.empty();
       brands = slice(brands, 4)) {
    if (std::ranges::contains(wanted, brands.substr(0, 4))) return true;
  }
  return false;
}

int sequence_frames(std::string_view file) {
  constexpr std::size_t kSampleCountAt = 8;
  return static_cast<int>(
      number_at(box_at(file, {"moov", "trak", "mdia", "minf", "stbl", "stsz"}), kSampleCountAt, 4));
}

struct HeifPage {
  int item;
  /// Among those that libvips counts.
  int number;
};

/// libvips also counts the parts of other pictures, tiles and gain maps, unless they are hidden.
std::vector<HeifPage> pages_of(const HeifFile& file) {
  constexpr std::array kPictureTypes{"hvc1", "av01", "grid", "iden", "iovl"};
  std::set<int> parts;
  for (const auto& [id, item] : file.items) {
    const auto sources = item.references.find("dimg");
    if (sources != item.references.end())
      parts.insert(sources->second.begin(), sources->second.end());
  }
  std::vector<HeifPage> pages;
  int counted = 0;
  for (const auto& [id, item] : file.items) {
    if (item.hidden || !std::ranges::contains(kPictureTypes, item.type) ||
        item.references.contains("thmb") || item.references.contains("auxl")) {
      continue;
    }
    if (id == file.primary || !parts.contains(id)) pages.push_back({id, counted});
    ++counted;
  }
  return pages;
}

/// libheif has already undone the matrix and the range.
std::optional<CodePoints> code_points_of(const HeifItem& item) {
  for (const HeifProperty& property : item.properties) {
    const std::string_view fields = property.contents();
    if (property.type() == "colr" && fields.starts_with("nclx"))
      return CodePoints{.primaries = static_cast<int>(number_at(fields, 4, 2)),
                        .transfer = static_cast<int>(number_at(fields, 6, 2))};
  }
  return std::nullopt;
}

}  // namespace

bool starts_like_avif(std::string_view start) { return has_brand(start, {"avif", "avis"}); }

bool starts_like_heif(std::string_view start) {
  // Every HEIF file lists one of the last two, whatever its own brand.
  return has_brand(start, {"heic", "heix", "mif1", "msf1"});
}

StoredPicture open_heif(std::string_view file, std::optional<int> page) {
  // Unasked, libvips gives the primary picture, which need not be the first.
  Libvips::Source source{"heifload_buffer", file};
  HeifFile outline = HeifFile::outline_of(file);
  int id = outline.primary;
  if (const int frames = sequence_frames(file); frames > 1) {
    require_first_frame(page, frames);
  } else if (const std::vector<HeifPage> pages = pages_of(outline); pages.size() > 1) {
    const HeifPage chosen = pages[choose_page(page, static_cast<int>(pages.size()))];
    id = chosen.item;
    source.page = chosen.number;
  } else {
    choose_page(page, 1);
  }

  HeifItem& item = outline.items[id];
  source.premultiplied = item.references.contains("prem");
  StoredPicture picture = libvips().open(source);

  std::optional<CodePoints> points = code_points_of(item);
  if (const std::vector<int>& tiles = item.references["dimg"]; !points && !tiles.empty())
    points = code_points_of(outline.items[tiles[0]]);
  const std::string stated = points ? profile_of(*points) : "";
  if (picture.metadata.icc.empty()) picture.metadata.icc = stated;
  return picture;
}

}  // namespace facesr
