#pragma once

#include <functional>

#include "base/matrix.hpp"
#include "facesr/image.hpp"

/// Layers too thin to be worth a trip to memory. Each hands on a row as soon as it has one, so that
/// a whole chain of them stays in the cache.
namespace facesr::separable {

/// Takes a map's rows from the top, with their channels interleaved.
using Stage = std::move_only_function<void(const float* row)>;

/// Its weights have a column for each output. Those come in whole panels.
struct Convolution {
  Matrix weights;
  Vector bias;
};

/// A 1x1 convolution, with a row of weights for each input; then a 3x3 one of each channel alone,
/// with a row for each tap.
struct Unit {
  Convolution across;
  Convolution within;
  bool rectifies = true;
};

/// Each stage's `size` is that of the map that it takes.
Stage convolving(const Unit& unit, Size size, Stage next);
/// Keeps the greatest of each 2x2 pixels.
Stage pooling(int channels, Size size, Stage next);

/// Feeds `next` a rectified 3x3 convolution, at a stride of 2, of an 8-bit grey or RGB picture. The
/// rows of weights are ordered (column, row, colour).
void feed(const ImageView& picture, const Convolution& stem, Stage next);

}  // namespace facesr::separable
