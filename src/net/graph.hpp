#pragma once

#include <string>
#include <vector>

#include "model/model_file.hpp"

namespace facesr {

/// Our own kernels work on channels in panels of this many.
inline constexpr int kPanel = 16;

/// A tensor of features over a picture, with a value for every `stride` pixels each way.
struct FeatureMap {
  int channels;
  int stride;
};

/// One convolution with what is fused to it. Layers of one name share their parameters.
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
  /// Indices of feature maps.
  int from = 0;
  int to = 0;
  int inputs = 0;
  int outputs = 0;
  int kernel = 3;
  int stride = 1;
  Write write = Write::replace;

  /// The channels that it leaves in `to`, before any unfolding.
  int written() const { return write == Write::gate ? outputs / 2 : outputs; }
  bool adds() const { return write == Write::add || write == Write::unfold_and_add; }
  int padding() const { return (kernel - 1) / 2; }
  ModelFile::Shape weight_shape() const { return {outputs, inputs, kernel, kernel}; }
};

/// A fully convolutional network: feature maps, and the layers that fill them, in order.
/// The runtime and the trainer both interpret it.
class Graph {
 public:
  /// Each of these gives the index of a new feature map.
  int input(int channels, int stride = 1);
  /// `map.stride` is that of `from`, or twice it.
  int convolve(std::string name, int from, FeatureMap map, int kernel = 3,
               Layer::Write write = Layer::Write::replace);

  /// Adds a convolution of `from` to `to`, which may have twice or half its resolution.
  void add(std::string name, int from, int to, int kernel = 3);
  /// Makes a result of a map that no layer reads.
  void output(int map) { results_.push_back(outputs_.emplace_back(map)); }
  /// Makes an output that is not a result, but features for another graph.
  void hand_on(int map) { outputs_.push_back(map); }

  FeatureMap map(int index) const { return maps_[index]; }
  int map_count() const { return static_cast<int>(maps_.size()); }
  const std::vector<Layer>& layers() const { return layers_; }
  const std::vector<int>& inputs() const { return inputs_; }
  const std::vector<int>& outputs() const { return outputs_; }
  bool is_input(int map) const;
  bool is_output(int map) const;
  bool is_result(int map) const;

  /// How many pixels to each side can affect an output.
  int reach() const;
  /// A picture's sides must be multiples of this, and a tile must start on one to match the whole.
  int granule() const;
  /// For each pixel of the picture.
  double multiply_adds() const;

 private:
  std::vector<FeatureMap> maps_;
  std::vector<Layer> layers_;
  std::vector<int> inputs_;
  std::vector<int> outputs_;
  std::vector<int> results_;
};

}  // namespace facesr
