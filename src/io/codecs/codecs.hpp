#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "base/workers.hpp"
#include "facesr/image.hpp"
#include "io/metadata.hpp"

// How each format is read and written. libvips does much of it; these add what it leaves unread,
// and replace it where it would hide damage, hold several copies of a large result, or take longer
// to start than a small picture takes to enlarge.
namespace facesr {

/// One picture in a file, as it is stored. The file's bytes must outlive it.
struct StoredPicture {
  Size size;
  /// Grey or RGB, with any alpha.
  int channels;
  Depth depth;
  std::function<Image()> decode;
  /// EXIF's number for the turn that makes it upright.
  int orientation = 1;
  Metadata metadata = {};
};

/// A codec's own words for what went wrong.
struct CodecError : std::runtime_error {
  using runtime_error::runtime_error;

  /// To follow our own words. libvips does not always have any.
  std::string aside() const { return *what() == 0 ? "" : std::string(" (") + what() + ")"; }
};

/// The page to read of `count`. Throws if there are several and none was asked for.
int choose_page(std::optional<int> page, int count);
/// For animations of which only the first frame can be read: throws unless that was asked for.
void require_first_frame(std::optional<int> page, int frames);

/// Takes a file's bytes in order.
using Sink = std::function<void(std::string_view bytes)>;

using PictureOpener = StoredPicture(std::string_view file, std::optional<int> page);
/// Takes only what its format can hold, in packed rows.
using PictureEncoder = void(const ImageView& image, const Metadata& metadata, const Sink& sink,
                            const Workers& workers);

PictureOpener open_bmp, open_gif, open_heif, open_jpeg, open_png, open_pnm, open_tiff, open_webp;
PictureEncoder write_avif, write_bmp, write_gif, write_heic, write_jpeg, write_png, write_pnm,
    write_tiff, write_webp;

bool starts_like_avif(std::string_view start);
bool starts_like_bmp(std::string_view start);
bool starts_like_heif(std::string_view start);
bool starts_like_jpeg(std::string_view start);
bool starts_like_png(std::string_view start);
bool starts_like_pnm(std::string_view start);
bool starts_like_tiff(std::string_view start);

bool is_animated_gif(std::string_view file);
/// Most raw files are TIFF files in which libvips finds only the preview.
bool is_camera_raw(std::string_view file);

}  // namespace facesr
