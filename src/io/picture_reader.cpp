#include "io/picture_reader.hpp"

#include <tiffio.h>

#include <cstring>
#include <utility>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "io/mapped_file.hpp"
#include "io/vips.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

using vips::VImage;

constexpr std::size_t kHeifHeaderBytes = 1 << 16;

const Format& recognise(std::string_view bytes) {
  if (bytes.empty()) fail(ErrorCode::bad_picture, "the file is empty");
  const Format* format = format_of_content(bytes);
  if (format == nullptr) {
    fail(ErrorCode::bad_picture,
         "it is not a JPEG, PNG, TIFF, WebP, HEIC, AVIF, BMP, GIF or PNM picture");
  }
  return *format;
}

VImage load_header(std::string_view bytes, const Format& format,
                   std::optional<int> page = std::nullopt) {
  VImage image;
  // Any warning from a JPEG decoder would refuse many sound files, such as those with stray bytes.
  auto* options = VImage::option()
                      ->set("out", &image)
                      ->set("access", VIPS_ACCESS_SEQUENTIAL)
                      ->set("fail_on", VIPS_FAIL_ON_ERROR);
  VipsBlob* blob = vips_blob_new(nullptr, bytes.data(), bytes.size());
  if (std::string_view(format.loader).ends_with("buffer")) {
    options->set("buffer", blob);
  } else {
    options->set("source", vips::VSource::new_from_blob(blob));
  }
  vips_area_unref(VIPS_AREA(blob));
  // Unasked, HEIC and AVIF give their primary picture, which need not be the first.
  if (page > 0 || (page && is_heif(format))) options->set("page", *page);
  VImage::call(format.loader, options);
  return image;
}

/// What `read` makes of a file's header; zero or empty if the file is no readable picture.
template <class Read>
std::invoke_result_t<Read, VImage> peek(const std::filesystem::path& path, const Read& read) try {
  if (!std::filesystem::is_regular_file(path)) return {};
  start_vips();
  const MappedFile file(path);
  return read(load_header(file.bytes(), recognise(file.bytes())));
} catch (const std::exception&) {
  vips_error_clear();
  return {};
}

/// -1 for several that libvips cannot read.
int page_count(const VImage& image, const Format& format, std::string_view bytes) {
  if (format.name == "PNG") {
    // libvips reads an animated PNG as its first frame.
    const std::size_t at =
        bytes.substr(0, bytes.find("IDAT")).find(std::string_view("\0\0\0\10acTL", 8));
    if (at != bytes.npos && bytes.substr(at + 8, 4) > std::string_view("\0\0\0\1", 4)) return -1;
  }
  const int pages = vips_image_get_n_pages(image.get_image());
  if (pages > 1 && is_heif(format) &&
      bytes.substr(0, kHeifHeaderBytes).find("grid") != bytes.npos) {
    // The tiles of one large picture may be listed as pages.
    int full_size = 0;
    for (int page = 0; page < pages; ++page) {
      const VImage other = load_header(bytes, format, page);
      full_size += other.width() >= image.width() && other.height() >= image.height() ? 1 : 0;
    }
    return full_size;
  }
  return pages;
}

/// Whether a HEIC or AVIF file declares the PQ or HLG transfer curve, which libvips ignores.
bool is_hdr(std::string_view bytes) {
  const std::size_t at = bytes.substr(0, kHeifHeaderBytes).find("colrnclx");
  return at != bytes.npos && at + 12 <= bytes.size() &&
         (bytes[at + 11] == 16 || bytes[at + 11] == 18);
}

/// libvips leaves a TIFF file's credit and date unread.
void read_tiff_credit(const std::filesystem::path& path, Metadata& metadata) {
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path.c_str(), "r"), TIFFClose);
  if (!tiff) return;
  const auto text = [&](std::uint32_t tag) {
    const char* value = "";
    TIFFGetField(tiff.get(), tag, &value);
    return std::string(value);
  };
  metadata.artist = text(TIFFTAG_ARTIST);
  metadata.copyright = text(TIFFTAG_COPYRIGHT);
  toff_t exif = 0;
  if (TIFFGetField(tiff.get(), TIFFTAG_EXIFIFD, &exif) != 0 &&
      TIFFReadEXIFDirectory(tiff.get(), exif) != 0) {
    metadata.captured = text(EXIFTAG_DATETIMEORIGINAL);
  }
}

bool needs_conversion(const VImage& image) {
  const VipsInterpretation space = image.interpretation();
  return space == VIPS_INTERPRETATION_CMYK || space == VIPS_INTERPRETATION_LAB ||
         space == VIPS_INTERPRETATION_LABQ || space == VIPS_INTERPRETATION_LABS;
}

VImage to_grey_or_rgb(VImage image) {
  if (image.interpretation() == VIPS_INTERPRETATION_CMYK) {
    return image.icc_transform("srgb",
                               VImage::option()
                                   ->set("embedded", true)
                                   ->set("input_profile", "cmyk")
                                   ->set("depth", image.format() == VIPS_FORMAT_USHORT ? 16 : 8));
  }
  if (needs_conversion(image)) return image.colourspace(VIPS_INTERPRETATION_RGB16);
  if (image.get_typeof("ppm-max-value") != 0 && image.format() != VIPS_FORMAT_FLOAT) {
    const double white = image.format() == VIPS_FORMAT_UCHAR ? 255 : 65535;
    const double stated = image.get_double("ppm-max-value");
    if (stated > 0 && stated != white)
      image = image.linear(white / stated, 0.5).cast(image.format());
  }
  return image;
}

Depth depth_of(const VImage& image) {
  if (image.format() == VIPS_FORMAT_UCHAR) return Depth::uint8;
  if (image.format() == VIPS_FORMAT_USHORT) return Depth::uint16;
  if (image.format() == VIPS_FORMAT_FLOAT) return Depth::float32;
  fail(ErrorCode::bad_picture, "its samples are {}; save it with 8 or 16 unsigned bits",
       vips_enum_nick(VIPS_TYPE_BAND_FORMAT, image.format()));
}

/// Pulls the pixels through on this thread, a strip at a time.
Image pixels_of(const VImage& image) {
  constexpr int kStripRows = 64;
  Image result({image.width(), image.height()}, image.bands(), depth_of(image));
  const std::size_t row_bytes = result.view().strides().row;
  const std::unique_ptr<VipsRegion, void (*)(void*)> region(vips_region_new(image.get_image()),
                                                            g_object_unref);
  for (int top = 0; top < image.height(); top += kStripRows) {
    const VipsRect strip{0, top, image.width(), std::min(kStripRows, image.height() - top)};
    if (!region || vips_region_prepare(region.get(), &strip) != 0) throw vips::VError();
    for (int y = top; y < top + strip.height; ++y) {
      std::memcpy(result.data() + y * row_bytes, VIPS_REGION_ADDR(region.get(), 0, y), row_bytes);
    }
  }
  return result;
}

/// EXIF's orientations are flips and a transposition, and so only a change of strides.
Image upright(Image stored, int orientation) {
  if (orientation <= 1) return stored;
  Strides strides = stored.view().strides();
  const std::byte* first = stored.data();
  Size size = stored.size();
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
    first += (size.width - 1) * std::exchange(strides.pixel, -strides.pixel);
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    first += (size.height - 1) * std::exchange(strides.row, -strides.row);
  }
  if (orientation >= 5) {
    std::swap(strides.row, strides.pixel);
    std::swap(size.width, size.height);
  }
  return Image(ImageView(first, size, stored.channels(), stored.depth(), strides));
}

}  // namespace

struct PictureReader::State {
  explicit State(const std::filesystem::path& own_path)
      : path(own_path), file(own_path), format(recognise(file.bytes())) {}

  [[noreturn]] void fail_damaged(const vips::VError& error) const {
    fail_from_vips(ErrorCode::bad_picture,
                   fmt::format("the {} file is damaged, cut short or of a rare kind", format.name),
                   error);
  }

  std::filesystem::path path;
  MappedFile file;
  const Format& format;
  VImage header;
  VImage pixels;
  int orientation = 1;
};

PictureReader::PictureReader(const std::filesystem::path& path, std::optional<int> page)
    : state_(std::make_unique<State>(path)) {
  start_vips();
  const std::string_view bytes = state_->file.bytes();
  const Format& format = state_->format;
  try {
    state_->header = load_header(bytes, format);
    const int pages = page_count(state_->header, format, bytes);
    if (pages < 0 && page != 0)
      fail(ErrorCode::bad_picture, "it is an animated PNG; --page 0 takes its first frame");
    if (pages > 1 && !page) {
      fail(ErrorCode::bad_picture, "it has {} pages or frames; pick one with --page, from 0",
           pages);
    }
    if (page > 0 || (page && pages > 1)) {
      if (page >= pages)
        fail(ErrorCode::bad_picture, "it has no page {}; its last is {}", *page, pages - 1);
      state_->header = load_header(bytes, format, *page);
    }
    state_->orientation = vips_image_get_orientation(state_->header.get_image());
    state_->pixels = to_grey_or_rgb(state_->header);
  } catch (const vips::VError& error) {
    state_->fail_damaged(error);
  }
  if (is_heif(format) && is_hdr(bytes)) {
    fail(ErrorCode::bad_picture,
         "it is an HDR picture (PQ or HLG); export it in standard range first");
  }
  if (state_->pixels.bands() > 4) {
    fail(ErrorCode::bad_picture, "it has {} channels; save it as grey or RGB",
         state_->pixels.bands());
  }
  check_enlargeable(size(), bytes_per_pixel(), 1);
}

PictureReader::~PictureReader() { vips_error_clear(); }

Size PictureReader::size() const {
  const VImage& image = state_->header;
  return state_->orientation >= 5 ? Size{image.height(), image.width()}
                                  : Size{image.width(), image.height()};
}

int PictureReader::bytes_per_pixel() const {
  return state_->pixels.bands() * bytes_per_sample(depth_of(state_->pixels));
}

Metadata PictureReader::metadata() const {
  const VImage& header = state_->header;
  Metadata metadata;
  if (!needs_conversion(header)) metadata.icc = blob_of(header, VIPS_META_ICC_NAME);
  metadata.exif = blob_of(header, VIPS_META_EXIF_NAME);
  metadata.xmp = blob_of(header, VIPS_META_XMP_NAME);
  metadata.iptc = blob_of(header, VIPS_META_IPTC_NAME);
  if (state_->format.name == "TIFF") read_tiff_credit(state_->path, metadata);
  // Files that state no resolution are given 72 pixels an inch, or 1 a millimetre.
  if (header.xres() > 3) metadata.pixels_per_mm = header.xres();
  return metadata;
}

std::string PictureReader::sha256() const {
  std::string digest = facesr::sha256(state_->file.bytes());
  state_->file.release_pages();
  return digest;
}

Image PictureReader::decode() try {
  Image stored = pixels_of(state_->pixels);
  state_->file.release_pages();
  return upright(std::move(stored), state_->orientation);
} catch (const vips::VError& error) {
  state_->fail_damaged(error);
}

int count_pages(const std::filesystem::path& path) {
  return peek(path,
              [](const VImage& header) { return vips_image_get_n_pages(header.get_image()); });
}

std::string read_stamp(const std::filesystem::path& path) {
  return peek(path,
              [](const VImage& header) { return stamp_in(blob_of(header, VIPS_META_XMP_NAME)); });
}

}  // namespace facesr
