// Lossless WebP (RFC 9649). libwebp takes ten times a picture's memory to search it for repeats,
// which an enlargement hardly has. This predicts each pixel from its neighbours, in strips: once to
// count the residuals, and once to write them.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <span>

#include "io/bytes.hpp"
#include "io/codecs/prefix_code.hpp"
#include "io/codecs/strips.hpp"
#include "io/exif.hpp"

namespace facesr {
namespace {

/// In the order in which they are coded. Run lengths share green's code.
enum WebpAlphabet { kGreen, kRed, kBlue, kAlpha, kDistance, kAlphabets };
constexpr std::array<std::size_t, kAlphabets> kAlphabetSizes{256 + 24, 256, 256, 256, 40};
using WebpPixel = std::array<std::uint8_t, 4>;

/// Each block of 16x16 pixels has its own predictor.
constexpr int kBlockBits = 4, kBlockSide = 1 << kBlockBits;
/// A shorter run costs more than its pixels; the longest is the format's.
constexpr std::size_t kShortestRun = 8, kLongestRun = 4096;
constexpr int kPreviousPixelDistance = 1;

struct SymbolCounts {
  SymbolCounts() {
    for (int alphabet = 0; alphabet < kAlphabets; ++alphabet)
      counts[alphabet].resize(kAlphabetSizes[alphabet]);
  }
  void symbol(int alphabet, int value) { ++counts[alphabet][value]; }
  void extra(std::uint32_t, int count) { extra_bits += count; }
  void add(const SymbolCounts& other) {
    for (int alphabet = 0; alphabet < kAlphabets; ++alphabet)
      std::ranges::transform(counts[alphabet], other.counts[alphabet], counts[alphabet].begin(),
                             std::plus());
    extra_bits += other.extra_bits;
  }

  std::array<std::vector<std::uint64_t>, kAlphabets> counts;
  std::uint64_t extra_bits = 0;
};

struct SymbolWriter {
  void symbol(int alphabet, int value) { codes[alphabet].put(value, out); }
  void extra(std::uint32_t bits, int count) { out.put(bits, count); }

  const std::vector<PrefixCode>& codes;
  BitWriter& out;
};

/// Gives `coder` each pixel, or a run of repeats of it.
template <class Coder>
void code_pixels(std::span<const WebpPixel> pixels, Coder&& coder) {
  const auto word = [&](std::size_t i) { return std::bit_cast<std::uint32_t>(pixels[i]); };
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    for (const int alphabet : {kGreen, kRed, kBlue, kAlpha})
      coder.symbol(alphabet, pixels[i][alphabet]);
    std::size_t run = 0;
    while (run < kLongestRun && i + run + 1 < pixels.size() && word(i + run + 1) == word(i)) ++run;
    if (run < kShortestRun) continue;
    // A length is coded by its two highest bits, and the others follow as they are.
    const std::size_t value = run - 1;
    const int extra = std::bit_width(value) - 2;
    coder.symbol(kGreen, 256 + 2 * extra + static_cast<int>(value >> extra));
    coder.extra(value & ((1U << extra) - 1), extra);
    coder.symbol(kDistance, kPreviousPixelDistance);
    i += run;
  }
}

std::vector<PrefixCode> describe_codes(const SymbolCounts& counted, BitWriter& out) {
  std::vector<PrefixCode> codes;
  for (const auto& counts : counted.counts) codes.emplace_back(counts).describe(out);
  return codes;
}

/// A transform's settings for each block are stored as a small picture.
void put_transform(int type, int block_bits, std::span<const WebpPixel> blocks, BitWriter& out) {
  out.put(1, 1);
  out.put(type, 2);
  out.put(block_bits - 2, 3);
  out.put(0, 1);  // No colour cache.
  SymbolCounts counted;
  code_pixels(blocks, counted);
  code_pixels(blocks, SymbolWriter{describe_codes(counted, out), out});
}

/// The format's numbers for the predictors that suit smooth pictures.
enum WebpPredictor : std::uint8_t {
  kLeft = 1,
  kAbove = 2,
  kMean = 7,
  kGradient = 12,
  kHalfGradient = 13
};

/// The residuals of `length` bytes of a row, which has a pixel before it and a row above.
void subtract_prediction(WebpPredictor predictor, const std::uint8_t* __restrict row,
                         const std::uint8_t* __restrict above, int length,
                         std::uint8_t* __restrict out) {
  const auto subtract = [&](const auto& predict) {
    for (int i = 0; i < length; ++i) out[i] = row[i] - predict(row[i - 4], above[i], above[i - 4]);
  };
  const auto clamped = [](int value) {
    return std::clamp<std::int16_t>(static_cast<std::int16_t>(value), 0, 255);
  };
  switch (predictor) {
    case kLeft:
      return subtract([](int left, int, int) { return left; });
    case kAbove:
      return subtract([](int, int up, int) { return up; });
    case kMean:
      return subtract([](int left, int up, int) { return (left + up) / 2; });
    case kGradient:
      return subtract([&](int left, int up, int corner) { return clamped(left + up - corner); });
    case kHalfGradient:
      return subtract([&](int left, int up, int corner) {
        const int mean = (left + up) / 2;
        return clamped(mean + (mean - corner) / 2);
      });
  }
}

/// Some rows of a picture as the format's pixels, with the row above them and a column before.
class WebpStrip {
 public:
  WebpStrip(const ImageView& image, int top, int bottom)
      : width_(image.width()), top_(top), rows_(bottom - top), pixels_((rows_ + 1) * (width_ + 1)) {
    const int channels = image.channels(), step = channels >= 3 ? 1 : 0;
    const bool has_alpha = image.has_alpha();
    for (int y = std::max(top - 1, 0); y < bottom; ++y) {
      const auto* in = reinterpret_cast<const std::uint8_t*>(row_of(image, y).data());
      WebpPixel* out = &pixels_[index(0, y - top)];
      for (int x = 0; x < width_; ++x, in += channels)
        out[x] = {in[step], in[0], in[2 * step], has_alpha ? in[channels - 1] : std::uint8_t{255}};
    }
  }

  /// For each block, the predictor that leaves the least in green, on which the others lean.
  std::vector<WebpPixel> best_predictors() const {
    const int columns = (width_ + kBlockSide - 1) / kBlockSide;
    std::vector<WebpPixel> blocks(columns * ((rows_ + kBlockSide - 1) / kBlockSide));
    std::vector<int> least(blocks.size(), INT32_MAX);
    std::vector<WebpPixel> residuals(width_);
    for (const WebpPredictor predictor : {kGradient, kHalfGradient, kMean, kLeft, kAbove}) {
      std::vector<int> costs(blocks.size());
      // A third of the rows judge as well as all of them.
      for (int y = 1; y < rows_; y += 3) {
        subtract(predictor, 0, y, width_, residuals.data());
        for (int x = 0; x < width_; ++x)
          costs[y / kBlockSide * columns + x / kBlockSide] +=
              std::abs(static_cast<std::int8_t>(residuals[x][kGreen]));
      }
      for (std::size_t block = 0; block < blocks.size(); ++block) {
        if (costs[block] >= least[block]) continue;
        least[block] = costs[block];
        blocks[block][kGreen] = predictor;
      }
    }
    return blocks;
  }

  /// Red's and blue's are less green's. `predictors` starts at this strip's first block.
  std::vector<WebpPixel> residuals(const WebpPixel* predictors) const {
    const int columns = (width_ + kBlockSide - 1) / kBlockSide;
    std::vector<WebpPixel> result(rows_ * width_);
    for (int y = 0; y < rows_; ++y) {
      WebpPixel* out = &result[y * width_];
      // The format fixes the predictors of the first row and column, and starts from opaque black.
      const bool first = top_ + y == 0;
      for (int x = 0; x < width_; x += kBlockSide) {
        const auto chosen = static_cast<WebpPredictor>(
            predictors[y / kBlockSide * columns + x / kBlockSide][kGreen]);
        subtract(first ? kLeft : chosen, x, y, std::min(kBlockSide, width_ - x), out + x);
      }
      subtract(kAbove, 0, y, 1, out);
      if (first) out[0][kAlpha] -= 255;
    }
    for (WebpPixel& pixel : result) {
      pixel[kRed] -= pixel[kGreen];
      pixel[kBlue] -= pixel[kGreen];
    }
    return result;
  }

 private:
  std::size_t index(int x, int y) const { return (y + 1) * (width_ + 1) + x + 1; }

  void subtract(WebpPredictor predictor, int x, int y, int count, WebpPixel* out) const {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(pixels_.data());
    subtract_prediction(predictor, bytes + 4 * index(x, y), bytes + 4 * index(x, y - 1), 4 * count,
                        reinterpret_cast<std::uint8_t*>(out));
  }

  int width_;
  int top_;
  int rows_;
  std::vector<WebpPixel> pixels_;
};

/// The stream up to the picture's own codes.
BitWriter lossless_header(const ImageView& image, std::span<const WebpPixel> predictors) {
  constexpr int kSignature = 0x2F, kPredictorTransform = 0, kColourTransform = 1;
  BitWriter out;
  out.put(kSignature, 8);
  out.put(image.width() - 1, 14);
  out.put(image.height() - 1, 14);
  out.put(image.has_alpha() ? 1 : 0, 4);  // With the version, 0.
  put_transform(kPredictorTransform, kBlockBits, predictors, out);

  // Factors have five fractional bits: this takes green once from blue and from red.
  constexpr WebpPixel kLessGreen{32, 0, 32, 255};
  constexpr int kLargestBlockBits = 9;
  const auto blocks = [](int length) { return ((length - 1) >> kLargestBlockBits) + 1; };
  put_transform(kColourTransform, kLargestBlockBits,
                std::vector(blocks(image.width()) * blocks(image.height()), kLessGreen), out);
  out.put(0, 3);  // No more transforms, no colour cache, and one set of codes.
  return out;
}

std::string riff_start(std::string_view type, std::size_t length) {
  return std::string(type) + bytes_of(length, 4, ByteOrder::little);
}

/// Nothing for an empty block.
std::string riff_chunk(std::string_view type, std::string_view block) {
  return block.empty()
             ? ""
             : riff_start(type, block.size()).append(block).append(block.size() % 2, '\0');
}

std::string features_chunk(const ImageView& image, const Metadata& metadata) {
  const int flags = (metadata.icc.empty() ? 0 : 0x20) | (image.has_alpha() ? 0x10 : 0) |
                    (metadata.exif.empty() ? 0 : 0x08) | (metadata.xmp.empty() ? 0 : 0x04);
  return riff_chunk("VP8X", bytes_of(flags, 4, ByteOrder::little) +
                                bytes_of(image.width() - 1, 3, ByteOrder::little) +
                                bytes_of(image.height() - 1, 3, ByteOrder::little));
}

}  // namespace

void write_webp(const ImageView& image, const Metadata& metadata, const Sink& sink,
                const Workers& workers) {
  const Strips strips(image, kBlockSide);
  std::vector<WebpPixel> predictors;
  SymbolCounts counted;
  strips.encode(
      workers.reporting_to({}),
      [&](int top, int bottom) {
        const WebpStrip strip(image, top, bottom);
        std::pair survey(strip.best_predictors(), SymbolCounts());
        code_pixels(strip.residuals(survey.first.data()), survey.second);
        return survey;
      },
      [&](const auto& survey) {
        predictors.append_range(survey.first);
        counted.add(survey.second);
      });

  BitWriter stream = lossless_header(image, predictors);
  const std::vector<PrefixCode> codes = describe_codes(counted, stream);
  std::uint64_t bits = stream.bit_count() + counted.extra_bits;
  for (const PrefixCode& code : codes) bits += code.total_bits();
  const std::size_t length = (bits + 7) / 8;
  const std::string before = "WEBP" + features_chunk(image, metadata) +
                             riff_chunk("ICCP", metadata.icc) + riff_start("VP8L", length);
  const std::string after = std::string(length % 2, '\0') +
                            riff_chunk("EXIF", slice(metadata.exif, kExifPrefix.size())) +
                            riff_chunk("XMP ", metadata.xmp);

  BufferedSink out(sink);
  out.write(riff_start("RIFF", before.size() + length + after.size()) + before);
  const int columns = (image.width() + kBlockSide - 1) / kBlockSide;
  strips.encode(
      workers,
      [&](int top, int bottom) {
        BitWriter part;
        code_pixels(
            WebpStrip(image, top, bottom).residuals(&predictors[top / kBlockSide * columns]),
            SymbolWriter{codes, part});
        return part;
      },
      [&](const BitWriter& part) {
        stream.append(part);
        out.write(stream.take_bytes(false));
      });
  out.finish(stream.take_bytes(true) + after);
}

}  // namespace facesr
