// libjpeg only warns of damage, and fills in the pixels. libvips can refuse every warning or none,
// and many sound files draw one, so we decode with libjpeg and judge each.

#include <array>
#include <bitset>
#include <csetjmp>
#include <cstdio>

#include "io/codecs/codecs.hpp"
#include "io/codecs/jpeg_file.hpp"

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace facesr {
namespace {

/// Padding and text use fewer byte values than this. Fifty bytes of coded picture use more.
constexpr std::size_t kValuesInCodedData = 40;
/// libjpeg reads up to 8 bytes into any padding. Many more zeros than that were decoded as picture.
constexpr std::size_t kZerosReadAhead = 24;

class JpegDecoder {
 public:
  explicit JpegDecoder(std::string_view bytes) : bytes_(bytes) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = [](j_common_ptr state) { of(state).on_error(); };
    errors_.emit_message = [](j_common_ptr state, int level) {
      if (level < 0) of(state).on_warning();
    };
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&state_); }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  void decode_into(Image& image) {
    if (setjmp(escape_) == 0) read(image);
    if (damage_[0] != 0) throw CodecError(damage_.data());
  }

 private:
  static JpegDecoder& of(j_common_ptr state) {
    return *static_cast<JpegDecoder*>(state->client_data);
  }

  /// libjpeg leaves by `longjmp`, so nothing here may have a destructor.
  void read(Image& image) {
    jpeg_create_decompress(&state_);
    jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    jpeg_read_header(&state_, TRUE);
    jpeg_start_decompress(&state_);
    if (Size{static_cast<int>(state_.output_width), static_cast<int>(state_.output_height)} !=
            image.size() ||
        state_.output_components != image.channels()) {
      stop("its header is inconsistent");
    }
    const std::ptrdiff_t row_bytes = image.view().strides().row;
    while (state_.output_scanline < state_.output_height) {
      auto* row = reinterpret_cast<JSAMPLE*>(image.data() + state_.output_scanline * row_bytes);
      jpeg_read_scanlines(&state_, &row, 1);
    }
    if (ran_out_ && !has_every_scan()) stop("it ends before its last scan");
    pixels_done_ = true;
    jpeg_finish_decompress(&state_);
  }

  /// Whether only the end marker is missing. A cut inside a Huffman scan draws its own warning.
  bool has_every_scan() {
    if (state_.arith_code != 0) return false;
    if (state_.progressive_mode == 0) return jpeg_has_multiple_scans(&state_) == 0;
    for (int component = 0; component < state_.num_components; ++component) {
      for (const int missing_bits : state_.coef_bits[component]) {
        if (missing_bits != 0) return false;
      }
    }
    return true;
  }

  /// Whether the bytes that libjpeg just skipped are the rest of a scan. Damage that decodes to too
  /// many blocks shifts all that follows, and ends the picture before its data.
  bool skipped_part_of_scan() const {
    constexpr int kHuffmanTable = 0xC4, kScan = 0xDA;
    const int marker = errors_.msg_parm.i[1];
    const bool follows_scans = marker == kHuffmanTable || (marker >= JPEG_RST0 && marker <= kScan);
    if (state_.input_scan_number == 0 || !follows_scans) return false;

    const std::size_t end =
        ran_out_ ? bytes_.size()
                 : reinterpret_cast<const char*>(state_.src->next_input_byte) - bytes_.data();
    const std::size_t start = end - std::min<std::size_t>(errors_.msg_parm.i[0], end);
    std::bitset<256> values;
    for (const unsigned char byte : bytes_.substr(start, end - start)) values.set(byte);
    const std::size_t zeros_before = start - (bytes_.substr(0, start).find_last_not_of('\0') + 1);
    return values.count() > kValuesInCodedData || zeros_before > kZerosReadAhead;
  }

  void on_warning() {
    switch (errors_.msg_code) {
      case JWRN_JPEG_EOF:
        ran_out_ = true;
        return;
      case JWRN_EXTRANEOUS_DATA:
        if (skipped_part_of_scan()) stop("the picture ends before its data does");
        return;
      case JWRN_ADOBE_XFORM:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL:
        return;
      default:
        on_error();
    }
  }

  /// What follows a whole picture cannot harm it.
  [[noreturn]] void on_error() {
    if (!pixels_done_)
      errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), damage_.data());
    std::longjmp(escape_, 1);
  }

  [[noreturn]] void stop(const char* damage) {
    std::snprintf(damage_.data(), damage_.size(), "%s", damage);
    std::longjmp(escape_, 1);
  }

  std::string_view bytes_;
  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  std::array<char, JMSG_LENGTH_MAX> damage_{};
  bool ran_out_ = false;
  bool pixels_done_ = false;
};

}  // namespace

Image decode_jpeg(std::string_view bytes, Size size, int channels) {
  Image image(size, channels);
  JpegDecoder(bytes).decode_into(image);
  return image;
}

}  // namespace facesr
