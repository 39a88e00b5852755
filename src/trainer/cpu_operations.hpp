#pragma once

#include <torch/types.h>

#include <map>
#include <mutex>
#include <optional>

#include "net/winograd.hpp"

/// Differentiable operations on the library's own kernels, which train several times as fast on a
/// CPU as libtorch's. Features are shaped (picture, row, column, channel).
namespace facesr::cpu_operations {

/// A 3x3 layer's weights, transformed when first needed. It lasts until they change.
class Transforms : public torch::CustomClassHolder {
 public:
  const WinogradConvolution& forward(const torch::Tensor& weight, const torch::Tensor& bias);
  /// Takes the output's gradient to the input's.
  const WinogradConvolution& backward(const torch::Tensor& weight);

 private:
  std::mutex mutex_;
  /// By the number of inputs, which is padded further for features that need a gradient.
  std::map<std::int64_t, std::optional<WinogradConvolution>> forward_;
  std::optional<WinogradConvolution> backward_;
};

bool can_convolve(const Layer& layer);
torch::Tensor convolve(const Layer& layer, const torch::Tensor& features,
                       const torch::Tensor& weight, const torch::Tensor& bias,
                       const c10::intrusive_ptr<Transforms>& transforms);

/// As `Layer::Write::gate`.
torch::Tensor gate(const torch::Tensor& features);

/// The product of two matrices, or of two stacks of them, on any device. It is not differentiable.
torch::Tensor matrix_product(const torch::Tensor& a, const torch::Tensor& b);

}  // namespace facesr::cpu_operations
