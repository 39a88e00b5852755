#include "face/pyramid.hpp"

#include <opencv2/imgproc.hpp>

#include "face/boxes.hpp"
#include "image/opencv.hpp"

namespace facesr {
namespace {

/// A face that is larger than its picture is small enough, too, once the picture is under this.
constexpr int kLastHalvedSide = 20;

Image to_eight_bits(const ImageView& image) {
  Image result(image.size(), image.channels() < 3 ? 1 : 3);
  for (const Rect& tile : split_into_tiles(whole(image.size()), {512, 512}))
    write_planes(read_colour(image.crop(tile)), whole(size_of(tile)), result, tile.x, tile.y);
  return result;
}

}  // namespace

Pyramid::Pyramid(const ImageView& image) {
  // Threads come from our own budget.
  [[maybe_unused]] static const bool single_threaded = (cv::setNumThreads(0), true);
  const Strides strides = image.strides();
  const bool usable = image.depth() == Depth::uint8 && !image.has_alpha() && strides.channel == 1 &&
                      strides.pixel == image.channels() &&
                      strides.row >= strides.pixel * image.width();
  if (!usable) converted_ = to_eight_bits(image);
  levels_.push_back(as_mat(usable ? image : converted_.view()));
  while (std::min(levels_.back().cols, levels_.back().rows) >= kLastHalvedSide) {
    const cv::Mat last = levels_.back();
    cv::resize(last(cv::Rect(0, 0, last.cols & ~1, last.rows & ~1)), levels_.emplace_back(), {},
               0.5, 0.5, cv::INTER_AREA);
  }
}

cv::Mat Pyramid::window(Rect area, float zoom) const {
  const bool doubled = zoom > 1;
  const cv::Mat& source = levels_[doubled ? 0 : -std::ilogb(zoom)];
  const Rect wanted =
      doubled ? Rect{area.x / 2, area.y / 2, area.width / 2, area.height / 2} : area;
  const Rect read = intersect(wanted, {0, 0, source.cols, source.rows});
  cv::Mat result(wanted.height, wanted.width, source.type(), cv::Scalar::all(0));
  if (!is_empty(read)) source(as_cv(read)).copyTo(result(as_cv(relative_to(wanted, read))));
  if (doubled) cv::resize(result, result, {}, 2, 2, cv::INTER_CUBIC);
  return result;
}

cv::Mat Pyramid::view(const cv::Matx23f& to_input, Size size) const {
  const float step =
      std::sqrt(std::abs(to_input(0, 0) * to_input(1, 1) - to_input(0, 1) * to_input(1, 0)));
  const int level =
      std::clamp(static_cast<int>(std::floor(0.5F + std::log2(step))), 0, levels() - 1);
  const float unit = std::ldexp(1.F, -level);
  cv::Matx23f to_source = to_input * unit;

  // OpenCV's positions are short integers, so it is given only the part that it will read.
  const Box all = as_box(whole(size));
  const Box reached =
      box_around(apply(to_source, centre_of(all)),
                 std::abs(to_source(0, 0)) * all.width + std::abs(to_source(0, 1)) * all.height,
                 std::abs(to_source(1, 0)) * all.width + std::abs(to_source(1, 1)) * all.height);
  const Rect read = intersect(grow(enclose(reached), 2), whole(this->size(level)));
  cv::Mat result(size.height, size.width, levels_[level].type(), cv::Scalar::all(0));
  if (is_empty(read)) return result;
  // It also counts from the centres of pixels.
  const Point first = apply(to_source, {0.5F, 0.5F});
  to_source(0, 2) = first.x - 0.5F - static_cast<float>(read.x);
  to_source(1, 2) = first.y - 0.5F - static_cast<float>(read.y);
  cv::warpAffine(levels_[level](as_cv(read)), result, to_source, result.size(),
                 (step * unit < 0.75F ? cv::INTER_CUBIC : cv::INTER_LINEAR) | cv::WARP_INVERSE_MAP);
  return result;
}

}  // namespace facesr
