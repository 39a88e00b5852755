#include "facesr/image.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "base/huge_pages.hpp"
#include "image/geometry.hpp"

namespace facesr {
namespace {

/// Each tile, frame and file frees and takes the same blocks, which glibc would hand back and fault
/// in again. It keeps them once it has seen a larger one freed. Unlike mallopt(), this leaves a
/// program's own settings in force.
[[gnu::constructor]] void teach_malloc_to_keep_blocks() {
  void* volatile block = std::malloc(30 << 20);
  std::free(block);
}

void check_shape(Size size, int channels) {
  require(size.width > 0 && size.height > 0, "the image is {}x{}, but must be at least 1x1",
          size.width, size.height);
  require(channels >= 1 && channels <= 4, "the image has {} channels, but must have 1 to 4",
          channels);
}

Strides packed_strides(Size size, int channels, Depth depth) {
  const std::ptrdiff_t sample = bytes_per_sample(depth);
  return {.row = sample * channels * size.width, .pixel = sample * channels, .channel = sample};
}

}  // namespace

ImageView::ImageView(const void* data, Size size, int channels, Depth depth)
    : ImageView(data, size, channels, depth, packed_strides(size, channels, depth)) {}

ImageView::ImageView(const void* data, Size size, int channels, Depth depth, Strides strides)
    : data_(static_cast<const std::byte*>(data)),
      size_(size),
      channels_(channels),
      depth_(depth),
      strides_(strides) {
  check_shape(size, channels);
  require(data != nullptr, "the image has no pixels");
}

ImageView ImageView::crop(Rect area) const {
  require(intersect(area, whole(size_)) == area, "the crop reaches outside the image");
  return {data_ + area.y * strides_.row + area.x * strides_.pixel, size_of(area), channels_, depth_,
          strides_};
}

Image::Image(Size size, int channels, Depth depth)
    : size_(size), channels_(channels), depth_(depth) {
  check_shape(size, channels);
  data_ = std::make_unique_for_overwrite<std::byte[]>(byte_count());
  prefer_huge_pages(data_.get(), byte_count());
}

Image::Image(const ImageView& source) : Image(source.size(), source.channels(), source.depth()) {
  const Strides from = source.strides();
  const Strides to = packed_strides(size_, channels_, depth_);
  for (int y = 0; y < height(); ++y) {
    const std::byte* in = source.data() + y * from.row;
    std::byte* out = data() + y * to.row;
    if (from.pixel == to.pixel && from.channel == to.channel) {
      std::memcpy(out, in, to.row);
      continue;
    }
    for (int x = 0; x < width(); ++x) {
      for (int c = 0; c < channels_; ++c, out += to.channel) {
        std::memcpy(out, in + x * from.pixel + c * from.channel, to.channel);
      }
    }
  }
}

std::size_t Image::byte_count() const {
  return packed_strides(size_, channels_, depth_).row * size_.height;
}

}  // namespace facesr
