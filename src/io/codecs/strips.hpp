#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "io/codecs/codecs.hpp"

namespace facesr {

/// A picture cut into bands of rows, so that an encoder works on all threads in little memory. The
/// cut depends on the picture alone, and so do the bytes.
class Strips {
 public:
  /// Each strip but the last has a multiple of `granule` rows.
  explicit Strips(const ImageView& image, int granule = 1)
      : height_(image.height()),
        rows_(granule * static_cast<int>(
                            kStripBytes / (granule * image.strides().pixel * image.width()) + 1)) {}

  int rows() const { return rows_; }

  /// Runs `work(top, bottom)` on several strips at once, and gives `take` the results in order.
  template <class Work, class Take>
  void encode(const Workers& workers, const Work& work, const Take& take) const {
    const int count = (height_ + rows_ - 1) / rows_;
    for (int first = 0; first < count; first += kStripsAtOnce) {
      workers.report("writing", static_cast<double>(first) / count);
      std::vector<decltype(work(0, 0))> results(std::min(kStripsAtOnce, count - first));
      workers.for_each(results.size(), [&](int i) {
        const int top = (first + i) * rows_;
        results[i] = work(top, std::min(top + rows_, height_));
      });
      for (const auto& result : results) take(result);
    }
  }

 private:
  /// A strip stays in a core's cache, and those in progress take 16 MB.
  static constexpr std::size_t kStripBytes = 1 << 19;
  static constexpr int kStripsAtOnce = 32;

  int height_;
  int rows_;
};

/// Gathers small pieces, so that a small file takes one write.
class BufferedSink {
 public:
  explicit BufferedSink(const Sink& sink) : sink_(sink) {}

  void write(std::string_view bytes) {
    if (pending_.append(bytes).size() >= kBufferBytes) finish();
  }

  void finish(std::string_view last = {}) {
    sink_(pending_.append(last));
    pending_.clear();
  }

 private:
  static constexpr std::size_t kBufferBytes = 1 << 20;

  const Sink& sink_;
  std::string pending_;
};

/// One of the rows of a picture whose rows are packed.
inline std::string_view row_of(const ImageView& image, int y) {
  return {reinterpret_cast<const char*>(image.data() + y * image.strides().row),
          static_cast<std::size_t>(image.strides().pixel * image.width())};
}

}  // namespace facesr
