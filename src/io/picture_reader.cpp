#include "io/picture_reader.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "io/colour.hpp"
#include "io/exif.hpp"
#include "io/mapped_file.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

const Format& recognise(std::string_view bytes) {
  if (bytes.empty()) fail(ErrorCode::bad_picture, "the file is empty");
  if (is_camera_raw(bytes))
    fail(ErrorCode::bad_picture, "it is a camera raw file; export a TIFF from your raw developer");
  if (const Format* format = format_of_content(bytes)) return *format;
  if (const std::string_view name = unsupported_format(bytes); !name.empty())
    fail(ErrorCode::bad_picture, "{} files are not read; export it as PNG or TIFF", name);
  fail(ErrorCode::bad_picture,
       "it is not a JPEG, PNG, TIFF, WebP, HEIC, AVIF, BMP, GIF or PNM picture");
}

/// Runs `read`, and words any decoder's complaint in one way.
auto reporting_damage(const Format& format, const auto& read) {
  try {
    return read();
  } catch (const CodecError& error) {
    fail(ErrorCode::bad_picture, "the {} file is damaged, cut short or of a rare kind{}",
         format.name, error.aside());
  }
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
  State(const std::filesystem::path& path, std::optional<int> page)
      : file(path),
        format(recognise(file.bytes())),
        stored(reporting_damage(format, [&] { return format.open(file.bytes(), page); })) {}

  MappedFile file;
  const Format& format;
  StoredPicture stored;
};

PictureReader::PictureReader(const std::filesystem::path& path, std::optional<int> page)
    : state_(std::make_unique<State>(path, page)) {
  check_enlargeable(size(), bytes_per_pixel(), 1);
}

PictureReader::~PictureReader() = default;

Size PictureReader::size() const {
  const Size stored = state_->stored.size;
  return state_->stored.orientation >= 5 ? Size{stored.height, stored.width} : stored;
}

int PictureReader::bytes_per_pixel() const {
  return state_->stored.channels * bytes_per_sample(state_->stored.depth);
}

Metadata PictureReader::metadata() const {
  Metadata metadata = state_->stored.metadata;
  const Exif exif(metadata.exif);
  if (metadata.pixels_per_mm <= kUnstatedResolution) metadata.pixels_per_mm = exif.pixels_per_mm();
  if (metadata.pixels_per_mm <= kUnstatedResolution) metadata.pixels_per_mm = 0;
  // EXIF that was copied from a camera's file into a PNG is outranked by the PNG's own chunks.
  if (metadata.icc.empty() && metadata.png_colour_chunks.empty() && exif.means_adobe_rgb())
    metadata.icc = adobe_rgb_profile();
  return metadata;
}

std::string PictureReader::sha256() const {
  std::string digest = facesr::sha256(state_->file.bytes());
  state_->file.release_pages();
  return digest;
}

Image PictureReader::decode() {
  Image pixels = reporting_damage(state_->format, state_->stored.decode);
  state_->stored.decode = {};  // A decoder may hold a whole copy of the picture.
  state_->file.release_pages();
  return upright(std::move(pixels), state_->stored.orientation);
}

std::string read_stamp(const std::filesystem::path& path) try {
  if (!std::filesystem::is_regular_file(path)) return {};
  const MappedFile file(path);
  return stamp_in(recognise(file.bytes()).open(file.bytes(), 0).metadata.xmp);
} catch (const std::exception&) {
  return {};
}

}  // namespace facesr
