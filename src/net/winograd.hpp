#pragma once

#include <span>

#include "base/matrix.hpp"
#include "facesr/image.hpp"
#include "net/layers.hpp"

namespace facesr {

/// A 3x3 convolution by Winograd's F(4x4, 3x3) (Lavin and Gray 2016), which needs a quarter of the
/// multiplications. It beats oneDNN's convolutions in single precision, but not in bfloat16.
class WinogradConvolution {
 public:
  static bool suits(const Layer& layer);

  /// `weights` are ordered (output, input, row, column).
  WinogradConvolution(const Layer& layer, std::span<const float> weights, std::vector<float> bias);

  static std::size_t scratch_bytes();
  /// Pixels are interleaved floats, with zeros beyond the edges.
  void run(const float* in, Size size, float* out, float* scratch) const;

  /// For the kernel.
  static constexpr int kPanel = 16;
  struct Job {
    const float* in;
    float* out;
    Size size;
    int inputs;
    int outputs;
    Layer::Write write;
    const float* weights;
    const float* bias;
    float* scratch;
  };

 private:
  Layer layer_;
  Matrix weights_;  // By a tile's 36 frequencies, then panels of outputs, then inputs.
  std::vector<float> bias_;
};

}  // namespace facesr
