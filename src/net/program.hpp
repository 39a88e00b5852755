#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>

#include "base/huge_pages.hpp"
#include "facesr/image.hpp"
#include "net/winograd.hpp"

namespace facesr {

/// The type that features and weights are kept in on this CPU.
dnnl::memory::data_type feature_type();

/// A network's parameters, laid out as each convolution asks when it is first used. Shared between
/// threads.
class Weights {
 public:
  Weights(std::span<const Graph> graphs, const ModelFile& model);

  dnnl::memory kernel(const Layer& layer, const dnnl::memory::desc& layout);
  const dnnl::memory& bias(const Layer& layer) const { return layers_.at(layer.name).bias; }
  const WinogradConvolution& winograd(const Layer& layer);

 private:
  struct Parameters {
    dnnl::memory bias;
    std::vector<dnnl::memory> kernels = {};
    std::optional<WinogradConvolution> winograd = {};
  };

  std::vector<float> stored_kernel(const Layer& layer) const;

  ModelFile model_;
  std::mutex mutex_;
  std::optional<HugePages> winograd_memory_;
  std::map<std::string, Parameters> layers_;
};

/// One thread's feature maps. They grow to the largest input seen, and every program reuses them.
class Workspace {
 public:
  /// `kUnfinished` holds a convolution's result before it is unfolded or gated.
  enum Slot { kUnfinished, kScratch, kFirstFree };

  void reserve(int slot, std::size_t bytes);
  float* floats(int slot) const { return static_cast<float*>(slots_[slot].get_data_handle()); }

 private:
  std::vector<dnnl::memory> slots_;
};

/// A graph compiled for one size of picture, for one thread.
class Program {
 public:
  Program(const Graph& graph, Weights& weights, Size size, Workspace& workspace);

  bool serves(const Graph& graph, Size size) const { return graph_ == &graph && size_ == size; }
  /// Where to write each input's pixels, interleaved.
  std::vector<float*> inputs() const;
  /// Returns each output's pixels, interleaved; they last until the workspace is used again.
  std::vector<float*> run();

 private:
  void assign_slots();
  dnnl::memory view(int slot, const dnnl::memory::desc& layout);
  void add_primitive(const dnnl::primitive& primitive,
                     std::unordered_map<int, dnnl::memory> arguments);
  void add_convolution(const Layer& layer, Weights& weights);
  void add_gate(const Layer& layer, Size size);
  void add_reorder(const dnnl::memory& from, const dnnl::memory& to, bool accumulate);

  const Graph* graph_;
  Size size_;
  Workspace* workspace_;
  dnnl::stream stream_;
  std::vector<int> slots_;          // Of each feature map.
  std::vector<int> staging_slots_;  // Of each input, in single precision.
  std::vector<std::function<void()>> steps_;
  std::vector<std::pair<int, dnnl::memory>> views_;
};

}  // namespace facesr
