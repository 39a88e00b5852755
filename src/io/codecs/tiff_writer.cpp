// libvips would write none of the camera's tags, and would hold the whole file in memory.

#include <tiff.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "io/codecs/deflate.hpp"
#include "io/codecs/strips.hpp"
#include "io/codecs/tiff_directory.hpp"
#include "io/exif.hpp"
#include "io/iptc.hpp"

namespace facesr {
namespace {

/// Classic TIFF's offsets have 32 bits; this leaves room for the tags.
constexpr std::uint64_t kClassicTiffBytes = 4'000'000'000;
/// The header says where the strips end. Strips past this many bytes are
/// compressed once to measure them and again to write them.
constexpr std::uint64_t kHeldStripBytes = 64 << 20;

/// TIFF's horizontal predictor: each sample less the one to its left.
template <class Sample>
std::string predicted_strip(const ImageView& image, int top, int bottom) {
  const std::size_t channels = image.channels(), length = channels * image.width();
  std::vector<Sample> row(length), differences(length * (bottom - top));
  for (int y = top; y < bottom; ++y) {
    std::memcpy(row.data(), row_of(image, y).data(), length * sizeof(Sample));
    Sample* out = &differences[(y - top) * length];
    std::copy_n(row.begin(), channels, out);
    for (std::size_t i = channels; i < length; ++i) out[i] = row[i] - row[i - channels];
  }
  return zlib_stream(chars_of(differences));
}

std::string tiff_strip(const ImageView& image, int top, int bottom) {
  return image.depth() == Depth::uint8    ? predicted_strip<std::uint8_t>(image, top, bottom)
         : image.depth() == Depth::uint16 ? predicted_strip<std::uint16_t>(image, top, bottom)
                                          : predicted_strip<std::uint32_t>(image, top, bottom);
}

/// Every tag but those that place the strips.
TiffTree tags_for(const ImageView& image, const Metadata& metadata, int strip_rows) {
  TiffTree tree = descriptive_tags(TiffDirectory(slice(metadata.exif, kExifPrefix.size())));
  const auto set = [&](int tag, TiffType type, std::uint64_t value, std::size_t count = 1) {
    tree.fields[tag] = TiffField::of(type, std::vector(count, value));
  };
  set(TIFFTAG_IMAGEWIDTH, TiffType::uint32, image.width());
  set(TIFFTAG_IMAGELENGTH, TiffType::uint32, image.height());
  set(TIFFTAG_ROWSPERSTRIP, TiffType::uint32, std::min(strip_rows, image.height()));
  set(TIFFTAG_SAMPLESPERPIXEL, TiffType::uint16, image.channels());
  set(TIFFTAG_BITSPERSAMPLE, TiffType::uint16, 8 * bytes_per_sample(image.depth()),
      image.channels());
  set(TIFFTAG_SAMPLEFORMAT, TiffType::uint16,
      image.depth() == Depth::float32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT, image.channels());
  set(TIFFTAG_PHOTOMETRIC, TiffType::uint16,
      image.channels() >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, TiffType::uint16, PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, TiffType::uint16, COMPRESSION_ADOBE_DEFLATE);
  set(TIFFTAG_PREDICTOR, TiffType::uint16, PREDICTOR_HORIZONTAL);
  if (image.has_alpha()) set(TIFFTAG_EXTRASAMPLES, TiffType::uint16, EXTRASAMPLE_UNASSALPHA);

  constexpr std::uint64_t kDenominator = 100;
  const double per_inch = metadata.pixels_per_mm > 0 ? 25.4 * metadata.pixels_per_mm : 72;
  tree.fields[TIFFTAG_XRESOLUTION] = tree.fields[TIFFTAG_YRESOLUTION] = TiffField::of(
      TiffType::rational,
      {static_cast<std::uint64_t>(std::llround(per_inch * kDenominator)), kDenominator});
  set(TIFFTAG_RESOLUTIONUNIT, TiffType::uint16, RESUNIT_INCH);

  const auto attach = [&](int tag, TiffType type, std::string_view block) {
    if (!block.empty()) tree.fields[tag] = {type, std::string(block)};
  };
  attach(TIFFTAG_ICCPROFILE, TiffType::undefined, metadata.icc);
  attach(TIFFTAG_XMLPACKET, TiffType::byte, metadata.xmp);
  attach(TIFFTAG_RICHTIFFIPTC, TiffType::undefined, iptc_records(metadata.iptc));
  return tree;
}

/// What comes before the strips and after them. With its directory last, a file that loses its end
/// cannot pass for whole.
std::pair<std::string, std::string> around_strips(TiffTree tree,
                                                  const std::vector<std::uint64_t>& lengths) {
  const std::uint64_t total = std::reduce(lengths.begin(), lengths.end());
  const bool big = total > kClassicTiffBytes;
  std::vector<std::uint64_t> offsets(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), tiff_header_bytes(big));
  const TiffType type = big ? TiffType::uint64 : TiffType::uint32;
  tree.fields[TIFFTAG_STRIPOFFSETS] = TiffField::of(type, offsets);
  tree.fields[TIFFTAG_STRIPBYTECOUNTS] = TiffField::of(type, lengths);
  auto [header, directories] = tree.serialised_around(rounded_up(total, 2), big);
  return {header, directories.insert(0, total % 2, '\0')};
}

}  // namespace

void write_tiff(const ImageView& image, const Metadata& metadata, const Sink& sink,
                const Workers& workers) {
  const Strips strips(image);
  std::vector<std::uint64_t> lengths;
  std::vector<std::string> held;
  std::uint64_t total = 0;
  strips.encode(
      workers, [&](int top, int bottom) { return tiff_strip(image, top, bottom); },
      [&](const std::string& strip) {
        lengths.push_back(strip.size());
        total += strip.size();
        if (total <= kHeldStripBytes) held.push_back(strip);
      });

  const auto [before, after] = around_strips(tags_for(image, metadata, strips.rows()), lengths);
  BufferedSink out(sink);
  out.write(before);
  strips.encode(
      workers.reporting_to({}),
      [&](int top, int bottom) {
        const int index = top / strips.rows();
        return index < std::ssize(held) ? std::move(held[index]) : tiff_strip(image, top, bottom);
      },
      [&](const std::string& strip) { out.write(strip); });
  out.finish(after);
}

}  // namespace facesr
