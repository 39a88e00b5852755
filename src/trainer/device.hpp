#pragma once

#include <ATen/Context.h>
#include <torch/types.h>

namespace facesr {

/// A GPU, if libtorch has one.
inline torch::Device training_device() {
  static const torch::Device device = at::hasCUDA() ? torch::kCUDA : torch::kCPU;
  return device;
}

/// Memory for the CPU to fill, which `sent` then hands to the device without waiting for it.
inline torch::Tensor staging(at::IntArrayRef shape) {
  return torch::empty(shape, torch::TensorOptions().pinned_memory(training_device().is_cuda()));
}

inline torch::Tensor sent(const torch::Tensor& staged) {
  return staged.to(training_device(), /*non_blocking=*/true);
}

}  // namespace facesr
