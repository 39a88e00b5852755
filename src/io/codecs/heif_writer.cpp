// The HEVC and AV1 encoders take many times a picture's memory. So a large picture is encoded in
// tiles and stored as a grid of them, as phones store theirs.

#include <malloc.h>

#include "base/fail.hpp"
#include "image/geometry.hpp"
#include "image/opencv.hpp"
#include "io/bytes.hpp"
#include "io/codecs/heif_items.hpp"
#include "io/codecs/libvips.hpp"
#include "io/exif.hpp"

namespace facesr {
namespace {

constexpr const char* kHeifSaver = "heifsave_buffer";
/// As phones have it. A tile's encoder then takes about 20 MB.
constexpr int kGridTileSide = 512;
/// Up to this, one encoder for the whole picture takes little memory.
constexpr int kUntiledPixels = 600'000;
/// Both codecs' largest block, and the smallest tile that readers must accept.
constexpr int kGridGranule = 64;

/// Tiles have one size and may overhang the picture, so the size is chosen to waste little.
int grid_tile_length(int length) {
  const int count = (length + kGridTileSide - 1) / kGridTileSide;
  return static_cast<int>(rounded_up((length + count - 1) / count, kGridGranule));
}

/// Adds tiles, in rows, and the grid item that joins them. Returns the grid's number.
int add_grid(HeifFile& file, std::vector<HeifItem> tiles, int columns, Size size) {
  const std::string extent = bytes_of(size.width, 4) + bytes_of(size.height, 4);
  constexpr int kFourByteSides = 1;
  HeifItem grid{.type = "grid",
                .properties = {{make_box("ispe", bytes_of(0, 4) + extent)}},
                .data = bytes_of(kFourByteSides, 2) + bytes_of(tiles.size() / columns - 1, 1) +
                        bytes_of(columns - 1, 1) + extent};
  for (const HeifProperty& property : tiles[0].properties) {
    if (property.type() == "pixi" || property.type() == "colr" || property.type() == "auxC")
      grid.properties.push_back(property);
  }
  for (HeifItem& tile : tiles) {
    tile.hidden = true;
    tile.references.clear();
    grid.references["dimg"].push_back(file.add(std::move(tile)));
  }
  return file.add(std::move(grid));
}

void add_metadata(HeifFile& file, const Metadata& metadata) {
  if (!metadata.icc.empty())
    file.items[file.primary].properties.push_back({make_box("colr", "prof" + metadata.icc)});
  const auto describe_primary = [&](const char* type, const std::string& data) {
    file.add({.type = type, .references = {{"cdsc", {file.primary}}}, .data = data});
  };
  if (!metadata.exif.empty())
    describe_primary("Exif", bytes_of(kExifPrefix.size(), 4) + metadata.exif);
  if (!metadata.xmp.empty()) describe_primary("mime", metadata.xmp);
}

void write_heif(const ImageView& image, const Metadata& metadata, std::string_view codec_options,
                const Sink& sink, const Workers& workers) {
  const std::string options =
      fmt::format("{},bitdepth={}", codec_options, image.depth() == Depth::uint8 ? 8 : 12);
  if (pixel_count(image.size()) <= kUntiledPixels)
    return libvips().save(image, metadata, kHeifSaver, options, sink);

  // The encoders allocate on threads of their own, and so cannot reuse what enlarging has freed.
  ::malloc_trim(0);
  const Size tile{grid_tile_length(image.width()), grid_tile_length(image.height())};
  const int columns = (image.width() + tile.width - 1) / tile.width;
  const int rows = (image.height() + tile.height - 1) / tile.height;
  HeifFile file;
  std::vector<HeifItem> colours(columns * rows), alphas(image.has_alpha() ? colours.size() : 0);
  workers.for_each("writing", colours.size(), [&](int i) {
    const Rect area{i % columns * tile.width, i / columns * tile.height, tile.width, tile.height};
    const cv::Mat part = as_mat(image.crop(intersect(area, whole(image.size()))));
    const Image padded(tile, image.channels(), image.depth());
    cv::copyMakeBorder(part, as_mat(padded), 0, tile.height - part.rows, 0, tile.width - part.cols,
                       cv::BORDER_REPLICATE);
    libvips().save(padded, {}, kHeifSaver, options + ",strip=true", [&](std::string_view bytes) {
      HeifFile encoded = HeifFile::read(bytes);
      if (i == 0) file.brands = encoded.brands;
      for (auto& [id, item] : encoded.items) {
        if (id == encoded.primary) {
          colours[i] = std::move(item);
        } else if (item.references.contains("auxl")) {
          alphas.at(i) = std::move(item);
        }
      }
    });
  });

  file.primary = add_grid(file, std::move(colours), columns, image.size());
  if (image.has_alpha())
    file.items[add_grid(file, std::move(alphas), columns, image.size())].references["auxl"] = {
        file.primary};
  add_metadata(file, metadata);
  sink(file.header());
  for (const auto& [id, item] : file.items) sink(item.data);
}

}  // namespace

void write_avif(const ImageView& image, const Metadata& metadata, const Sink& sink,
                const Workers& workers) {
  write_heif(image, metadata, "compression=av1,Q=90,effort=1", sink, workers);
}

void write_heic(const ImageView& image, const Metadata& metadata, const Sink& sink,
                const Workers& workers) {
  write_heif(image, metadata, "compression=hevc,Q=80", sink, workers);
}

}  // namespace facesr
