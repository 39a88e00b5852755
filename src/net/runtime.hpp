#pragma once

#include <functional>
#include <memory>
#include <span>

#include "facesr/image.hpp"
#include "net/graph.hpp"

namespace facesr {

/// Runs graphs that share one model's parameters, on the calling thread: on oneDNN in bfloat16
/// where the CPU has it, and in single precision elsewhere. Safe to call from many threads.
class NetRuntime {
 public:
  /// The pixels of each of a graph's inputs or outputs, with their channels interleaved.
  using Maps = std::span<float* const>;

  static bool uses_bfloat16();

  /// Throws unless the model has every layer's parameters.
  NetRuntime(std::vector<Graph> graphs, const ModelFile& model);
  ~NetRuntime();
  NetRuntime(const NetRuntime&) = delete;
  NetRuntime& operator=(const NetRuntime&) = delete;

  /// Runs one of the graphs on a picture of `size`, a multiple of its granule.
  void run(int graph, Size size, const std::function<void(Maps inputs)>& fill,
           const std::function<void(Maps outputs)>& take) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace facesr
