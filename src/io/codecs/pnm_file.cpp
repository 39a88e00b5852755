// Netpbm's formats. libvips misreads CR line ends and packed bits, and pads a short text with
// black.

#include <algorithm>
#include <charconv>

#include "base/fail.hpp"
#include "io/bytes.hpp"
#include "io/codecs/strips.hpp"

namespace facesr {
namespace {

constexpr std::string_view kPnmBlanks = " \t\r\n\v\f";

/// The numbers of a header or of plain pixels, with comments anywhere between them.
struct PnmText {
  void skip_blanks() {
    rest = slice(rest, rest.find_first_not_of(kPnmBlanks));
    while (rest.starts_with('#'))
      rest = slice(rest, rest.find_first_not_of(kPnmBlanks, rest.find_first_of("\r\n")));
  }

  /// Plain bits need no blanks between them, so they are read one digit at a time.
  int number(std::size_t most_digits = std::string_view::npos) {
    skip_blanks();
    const std::string_view digits = rest.substr(0, most_digits);
    int value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || value < 0) throw CodecError("a number is missing");
    rest.remove_prefix(end - digits.begin());
    return value;
  }

  std::string_view rest;
};

class PnmPicture {
 public:
  explicit PnmPicture(std::string_view bytes) : kind_(bytes[1] - '0') {
    PnmText text{bytes.substr(2)};
    size_ = {text.number(), text.number()};
    white_ = is_bits() ? 1 : text.number();
    if (size_.width == 0 || size_.height == 0 || white_ == 0 || white_ > 65535)
      throw CodecError("its header is out of range");
    // One blank ends the header, but a program on Windows may have written CR LF for it.
    const std::string_view rest = text.rest;
    const bool windows =
        rest.starts_with("\r\n") && rest.size() >= 2 && (rest.size() - 2) / row_bytes() >= rows();
    pixels_ = slice(rest, windows ? 2 : 1);
    if (!is_plain() && pixels_.size() / row_bytes() < rows())
      throw CodecError("its pixels end early");
  }

  /// A binary file may hold several pictures end to end.
  std::string_view following() const {
    return is_plain() ? std::string_view() : slice(pixels_, row_bytes() * rows());
  }

  StoredPicture stored() const {
    const auto decode = [*this] {
      return is_deep() ? decoded<std::uint16_t>() : decoded<std::uint8_t>();
    };
    return {.size = size_, .channels = channels(), .depth = depth(), .decode = decode};
  }

 private:
  bool is_plain() const { return kind_ <= 3; }
  bool is_bits() const { return kind_ % 3 == 1; }
  bool is_deep() const { return white_ > 255; }
  int channels() const { return kind_ % 3 == 0 ? 3 : 1; }
  Depth depth() const { return is_deep() ? Depth::uint16 : Depth::uint8; }
  std::size_t rows() const { return size_.height; }
  std::size_t row_samples() const { return static_cast<std::size_t>(size_.width) * channels(); }
  std::size_t row_bytes() const {
    return is_bits() ? (row_samples() + 7) / 8 : row_samples() * bytes_per_sample(depth());
  }

  template <class Sample>
  Image decoded() const {
    // Samples are scaled from the file's own white, and a set bit is black.
    constexpr std::uint32_t kFull = std::numeric_limits<Sample>::max();
    std::vector<Sample> tones(kFull + 1, kFull);
    for (int level = 0; level <= white_; ++level)
      tones[level] = ((is_bits() ? 1 - level : level) * kFull + white_ / 2) / white_;

    Image image(size_, channels(), depth());
    auto* out = reinterpret_cast<Sample*>(image.data());
    const auto fill = [&, count = row_samples()](const auto& level_at) {
      for (std::size_t i = 0; i < count; ++i) *out++ = tones[level_at(i)];
    };
    PnmText text{pixels_};
    for (std::size_t y = 0; y < rows(); ++y) {
      const auto* row =
          reinterpret_cast<const std::uint8_t*>(slice(pixels_, y * row_bytes()).data());
      if (is_plain()) {
        fill([&](std::size_t) {
          return std::min(white_, is_bits() ? text.number(1) : text.number());
        });
      } else if (is_bits()) {
        fill([=](std::size_t i) { return row[i / 8] >> (7 - i % 8) & 1; });
      } else {
        fill([=](std::size_t i) {
          return sizeof(Sample) == 1 ? row[i] : row[2 * i] << 8 | row[2 * i + 1];
        });
      }
    }
    return image;
  }

  /// The digit after "P": bits, grey and RGB as text, and then the same in binary.
  int kind_;
  Size size_;
  int white_;
  std::string_view pixels_;
};

}  // namespace

bool starts_like_pnm(std::string_view start) {
  const std::size_t next = start.find_first_not_of(kPnmBlanks, 2);
  return start.size() > 3 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6' &&
         next != start.npos &&
         (start[next] == '#' || (next > 2 && start[next] >= '0' && start[next] <= '9'));
}

StoredPicture open_pnm(std::string_view file, std::optional<int> page) {
  std::vector<PnmPicture> pages{PnmPicture(file)};
  while (starts_like_pnm(pages.back().following())) pages.emplace_back(pages.back().following());
  return pages[choose_page(page, static_cast<int>(pages.size()))].stored();
}

void write_pnm(const ImageView& image, const Metadata&, const Sink& sink, const Workers&) {
  const bool deep = image.depth() == Depth::uint16;
  BufferedSink out(sink);
  out.write(fmt::format("P{}\n{} {}\n{}\n", image.channels() == 1 ? 5 : 6, image.width(),
                        image.height(), deep ? 65535 : 255));
  for (int y = 0; y < image.height(); ++y) {
    std::string row(row_of(image, y));
    for (std::size_t i = 0; deep && i < row.size(); i += 2) std::swap(row[i], row[i + 1]);
    out.write(row);
  }
  out.finish();
}

}  // namespace facesr
