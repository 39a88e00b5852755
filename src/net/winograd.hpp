#pragma once

#include <memory_resource>

#include "base/matrix.hpp"
#include "image/geometry.hpp"
#include "net/graph.hpp"

namespace facesr {

/// The feature maps of `count` pictures, one after another, cut into tiles of 4x4 pixels.
struct TiledMaps {
  float* data;
  Size size;
  int channels;
  int count;

  int tiles_across() const { return (size.width + 3) / 4; }
  int tiles_down() const { return (size.height + 3) / 4; }
  int tile_count() const { return tiles_across() * tiles_down() * count; }
  /// Which picture a tile is in, and where. It may reach past the edges.
  std::pair<int, Rect> tile(int index) const {
    const int row = index / tiles_across();
    return {row / tiles_down(), {index % tiles_across() * 4, row % tiles_down() * 4, 4, 4}};
  }
  /// The floats from one row to the next.
  std::ptrdiff_t stride() const { return std::ptrdiff_t{channels} * size.width; }
  float* at(int picture, Rect area) const {
    return data + (picture * size.height + area.y) * stride() + area.x * channels;
  }
};

/// A 3x3 convolution by Winograd's F(4x4, 3x3) (Lavin and Gray 2016), which needs a quarter of the
/// multiplications. It beats oneDNN's convolutions in single precision, but not in bfloat16.
class WinogradConvolution {
 public:
  static bool suits(const Layer& layer);

  /// From a kernel's 9 taps to its 36 frequencies.
  static Matrix kernel_transform();

  /// `weights` are ordered (output, input, row, column).
  WinogradConvolution(const Layer& layer, const float* weights, const float* bias,
                      std::pmr::memory_resource* memory = std::pmr::get_default_resource());

  /// What it takes from `memory`.
  static std::size_t bytes_for(const Layer& layer);
  static std::size_t scratch_bytes();
  /// Convolves `count` pictures. Pixels are interleaved floats, with zeros beyond the edges.
  void run(const float* in, Size size, int count, float* out, float* scratch) const;

  /// For the kernel.
  struct Job {
    TiledMaps in;
    TiledMaps out;
    int outputs;
    Layer::Write write;
    const float* weights;
    const float* bias;
    float* scratch;
  };

 private:
  /// One cache line.
  struct alignas(64) Panel : Eigen::Array<float, kPanel, 1> {};

  Layer layer_;
  /// By a tile's 36 frequencies, then panels of outputs, then inputs.
  std::pmr::vector<Panel> weights_;
  std::vector<float> bias_;
};

}  // namespace facesr
