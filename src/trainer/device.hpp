#pragma once

#include <ATen/Context.h>
#include <torch/types.h>

#include "net/runtime.hpp"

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

/// A four-dimensional tensor in the quickest form for libtorch's convolutions, for networks that
/// only judge another's work.
inline torch::Tensor as_judged(const torch::Tensor& tensor) {
  const bool halved = !tensor.is_cpu() || NetRuntime::uses_bfloat16();
  return tensor.to(halved ? torch::kBFloat16 : torch::kFloat, false, false,
                   torch::MemoryFormat::ChannelsLast);
}

}  // namespace facesr
