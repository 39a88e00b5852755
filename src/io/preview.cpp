#include "io/preview.hpp"

#include <opencv2/imgproc.hpp>

#include "base/fail.hpp"
#include "image/opencv.hpp"
#include "io/codecs/libvips.hpp"
#include "io/colour.hpp"

namespace facesr {
namespace {

/// OpenCV halves several times as fast as it shrinks by any other factor.
cv::Mat shrunk_to_fit(cv::Mat pixels, int side) {
  const auto longer = [&] { return std::max(pixels.cols, pixels.rows); };
  while (longer() >= 2 * side - 1 && std::min(pixels.cols, pixels.rows) > 1)
    cv::resize(cv::Mat(pixels), pixels, {}, 0.5, 0.5, cv::INTER_AREA);
  if (longer() > side) {
    const auto fitted = [&](std::int64_t length) {
      return std::max(1, static_cast<int>(length * side / longer()));
    };
    cv::resize(cv::Mat(pixels), pixels, {fitted(pixels.cols), fitted(pixels.rows)}, 0, 0,
               cv::INTER_AREA);
  }
  return pixels;
}

}  // namespace

Preview preview_of(const ImageView& image, const PreviewOptions& options) {
  const cv::Mat pixels = shrunk_to_fit(as_mat(image), options.longest_side);
  const Image shown({pixels.cols, pixels.rows}, image.channels());
  const Depth depth = image.depth();
  pixels.convertTo(as_mat(shown), CV_8U,
                   depth == Depth::uint8    ? 1
                   : depth == Depth::uint16 ? 1 / 257.0
                                            : 255);

  Metadata colours;
  colours.icc = profile_suiting(options.profile, image.channels() < 3);
  const bool png = image.has_alpha() || (options.exact && shown.size() == image.size());
  Preview preview{.bytes = {}, .media_type = png ? "image/png" : "image/jpeg"};
  const Sink append = [&](std::string_view bytes) { preview.bytes += bytes; };
  if (png) {
    write_png(shown, colours, append, Workers());
  } else {
    libvips().save(shown, colours, "jpegsave_buffer",
                   fmt::format("Q={},optimize_coding", options.jpeg_quality), append);
  }
  return preview;
}

}  // namespace facesr
