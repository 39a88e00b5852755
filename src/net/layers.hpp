#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/settings.hpp"
#include "model/model_file.hpp"

namespace facesr {

/// The feature maps that layers read and write. `branch` ones are at half resolution.
enum Buffer { kInput, kTrunk, kTrunkHidden, kBranch, kBranchHidden, kOutput, kBufferCount };

inline bool is_half_resolution(Buffer buffer) {
  return buffer == kBranch || buffer == kBranchHidden;
}

/// One convolution with what is fused to it. The runtime and the trainer both interpret these.
struct Layer {
  enum class Write {
    replace,
    rectify,  ///< Replace, after a ReLU.
    /// Replace with half as many channels: the first half, times the second's x / (1 + |x|).
    gate,
    add,
    /// Add at twice the resolution; the channels are ordered (row, column, channel).
    unfold_and_add,
  };

  std::string name;
  Buffer from;
  Buffer to;
  int inputs;
  int outputs;
  int kernel;
  int stride;
  Write write;

  /// The channels that it leaves in `to`, before any unfolding.
  int written() const { return write == Write::gate ? outputs / 2 : outputs; }
  int padding() const { return (kernel - 1) / 2; }
  ModelFile::Shape weight_shape() const { return {outputs, inputs, kernel, kernel}; }
};

/// A network that maps RGB, at low resolution, to the detail that bicubic enlargement lacks.
/// Its output channels are ordered (colour, row, column) within each enlarged pixel.
struct Architecture {
  /// The input is (grey level - kMidGrey) / kInputUnit; the output is in units of kDetailUnit.
  /// Powers of two keep 8-bit pixels exact in bfloat16.
  static constexpr float kMidGrey = 128;
  static constexpr float kInputUnit = 64;
  static constexpr float kDetailUnit = 16;

  /// The options that decide the layers.
  static constexpr std::array<std::string_view, 5> kShapeOptions{
      "channels", "blocks", "branch-blocks", "widening", "activation"};
  Architecture(const Settings& settings, int scale);

  /// How many input pixels to each side can affect an output pixel.
  int receptive_radius() const;

  int scale;
  std::vector<Layer> layers;
};

}  // namespace facesr
