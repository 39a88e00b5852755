#pragma once

#include <cstddef>
#include <memory>

namespace facesr {

/// The type of one sample. Floats run from 0 (black) to 1 (white).
enum class Depth { uint8, uint16, float32 };

constexpr int bytes_per_sample(Depth depth) {
  return depth == Depth::uint8 ? 1 : depth == Depth::uint16 ? 2 : 4;
}

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

/// A rectangle of whole pixels.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rect&) const = default;
};

/// Distances in bytes. Any of them may be negative or zero.
struct Strides {
  std::ptrdiff_t row = 0;
  std::ptrdiff_t pixel = 0;
  std::ptrdiff_t channel = 0;

  bool operator==(const Strides&) const = default;
};

/// Pixels that someone else owns: grey, grey and alpha, RGB or RGBA, with straight alpha.
class ImageView {
 public:
  /// Views tightly packed, interleaved rows.
  ImageView(const void* data, Size size, int channels, Depth depth = Depth::uint8);
  ImageView(const void* data, Size size, int channels, Depth depth, Strides strides);

  const std::byte* data() const { return data_; }
  Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  int channels() const { return channels_; }
  bool has_alpha() const { return channels_ % 2 == 0; }
  Depth depth() const { return depth_; }
  Strides strides() const { return strides_; }

  /// Views a part of the same pixels. `area` must lie inside them.
  ImageView crop(Rect area) const;

 private:
  const std::byte* data_;
  Size size_;
  int channels_;
  Depth depth_;
  Strides strides_;
};

/// Tightly packed, interleaved pixels. It moves; a copy is spelled `Image(other.view())`.
class Image {
 public:
  Image() = default;
  /// Leaves the pixels unset.
  Image(Size size, int channels, Depth depth = Depth::uint8);
  explicit Image(const ImageView& source);

  bool empty() const { return data_ == nullptr; }
  std::byte* data() { return data_.get(); }
  const std::byte* data() const { return data_.get(); }
  std::size_t byte_count() const;
  Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  int channels() const { return channels_; }
  Depth depth() const { return depth_; }

  ImageView view() const { return {data(), size_, channels_, depth_}; }
  operator ImageView() const { return view(); }

 private:
  Size size_;
  int channels_ = 0;
  Depth depth_ = Depth::uint8;
  std::unique_ptr<std::byte[]> data_;
};

}  // namespace facesr
