#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>

#include "facesr/image.hpp"
#include "net/winograd.hpp"

namespace facesr {

/// The type that features and weights are kept in on this CPU.
dnnl::memory::data_type feature_type();

/// A network's parameters, in whatever layouts its convolutions ask for. Shared between threads.
class Weights {
 public:
  Weights(const Architecture& architecture, const ModelFile& model);

  dnnl::memory kernel(int layer, const dnnl::memory::desc& layout);
  const dnnl::memory& bias(int layer) const { return biases_[layer]; }

  /// Null if oneDNN is the faster for this layer on this CPU.
  const WinogradConvolution* winograd(int layer) const;

 private:
  std::map<int, WinogradConvolution> winograd_;
  std::mutex mutex_;
  std::vector<std::vector<dnnl::memory>> kernels_;  // For each layer; the first is as stored.
  std::vector<dnnl::memory> biases_;
};

/// One thread's feature maps. They grow to the largest input seen, and every program reuses them.
class Workspace {
 public:
  /// A convolution's result, before it is unfolded or gated.
  static constexpr int kUnfinished = kBufferCount;
  static constexpr int kScratch = kBufferCount + 1;
  static constexpr int kStaging = kBufferCount + 2;

  void reserve(int slot, std::size_t bytes);
  float* floats(int slot) const { return static_cast<float*>(slots_[slot].get_data_handle()); }

 private:
  std::array<dnnl::memory, kBufferCount + 3> slots_;
};

/// The network compiled for one input size, for one thread.
class Program {
 public:
  Program(const Architecture& architecture, Weights& weights, Size size, Workspace& workspace);

  Size size() const { return size_; }
  /// Where to write the input: normalised RGB pixels, interleaved.
  float* input() const { return workspace_->floats(Workspace::kStaging); }
  /// Returns the output's pixels, interleaved; they last until the workspace is used again.
  const float* run();

 private:
  dnnl::memory view(int slot, const dnnl::memory::desc& layout);
  void add_primitive(const dnnl::primitive& primitive,
                     std::unordered_map<int, dnnl::memory> arguments);
  void add_convolution(const Layer& layer, int index, Weights& weights);
  void add_gate(const Layer& layer, Size size);
  void add_reorder(const dnnl::memory& from, const dnnl::memory& to, bool accumulate);

  Size size_;
  Workspace* workspace_;
  dnnl::stream stream_;
  std::vector<std::function<void()>> steps_;
  std::vector<std::pair<int, dnnl::memory>> views_;
};

}  // namespace facesr
