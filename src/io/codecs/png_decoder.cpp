#include "io/codecs/png_decoder.hpp"

#include <png.h>

#include <array>
#include <cstdio>
#include <memory>

namespace facesr {
namespace {

class PngDecoder {
 public:
  explicit PngDecoder(std::string_view file) : unread_(file) {
    if (info_ == nullptr) throw std::bad_alloc();
  }
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;

  StoredPicture read_header() {
    guarded([this] {
      png_set_read_fn(png_, this, give_bytes);
      // Our own limits come later, with a better message.
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(png_, info_);
    });
    const int type = png_get_color_type(png_, info_);
    const bool alpha =
        (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
    return {.size = {static_cast<int>(png_get_image_width(png_, info_)),
                     static_cast<int>(png_get_image_height(png_, info_))},
            .channels = ((type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1) + (alpha ? 1 : 0),
            .depth = png_get_bit_depth(png_, info_) > 8 ? Depth::uint16 : Depth::uint8,
            .decode = {}};
  }

  void decode_into(Image& image) {
    const std::size_t row_bytes = image.view().strides().row;
    guarded([&] {
      png_set_expand(png_);
      png_set_swap(png_);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      if (png_get_rowbytes(png_, info_) != row_bytes) png_error(png_, "its header is inconsistent");
      for (int pass = 0; pass < passes; ++pass) {
        for (int y = 0; y < image.height(); ++y)
          png_read_row(png_, reinterpret_cast<png_bytep>(image.data() + y * row_bytes), nullptr);
      }
    });
  }

 private:
  /// libpng leaves by `longjmp`, so nothing in `work` may have a destructor.
  void guarded(const auto& work) {
    if (setjmp(png_jmpbuf(png_)) != 0) throw CodecError(damage_.data());
    work();
  }

  static void give_bytes(png_structp png, png_bytep out, std::size_t count) {
    std::string_view& unread = static_cast<PngDecoder*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "it ends before its pixels do");
    unread.remove_prefix(unread.copy(reinterpret_cast<char*>(out), count));
  }

  static void on_error(png_structp png, const char* message) {
    auto& damage = static_cast<PngDecoder*>(png_get_error_ptr(png))->damage_;
    std::snprintf(damage.data(), damage.size(), "%s", message);
    png_longjmp(png, 1);
  }

  std::string_view unread_;
  std::array<char, 200> damage_{};
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                            [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

bool starts_like_png(std::string_view start) {
  return start.size() >= 8 &&
         png_sig_cmp(reinterpret_cast<png_const_bytep>(start.data()), 0, 8) == 0;
}

StoredPicture pixels_of_png(std::string_view file) {
  const auto decoder = std::make_shared<PngDecoder>(file);
  StoredPicture picture = decoder->read_header();
  picture.decode = [decoder, size = picture.size, channels = picture.channels,
                    depth = picture.depth] {
    Image image(size, channels, depth);
    decoder->decode_into(image);
    return image;
  };
  return picture;
}

}  // namespace facesr
