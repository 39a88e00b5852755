#pragma once

#include "net/winograd.hpp"

namespace facesr {

/// The gradients of a 3x3 convolution's weights, ordered (output, input, row, column), and of its
/// bias, by the transpose of Winograd's algorithm. The input's channels must be a multiple of 8,
/// and those of the output's gradient a multiple of 16.
void winograd_gradient(const TiledMaps& input, const TiledMaps& output_gradient, float* weights,
                       float* bias);

}  // namespace facesr
