#pragma once

#include <memory>

#include "image/plane.hpp"
#include "net/layers.hpp"

namespace facesr {

/// Runs an `Architecture` on the calling thread: on oneDNN in bfloat16 where the CPU has it, and
/// in single precision elsewhere. Safe to call from many threads.
class NetRuntime {
 public:
  /// Inputs are padded to a multiple of this, and tiles must start on one to match the whole.
  static constexpr int kGranule = 4;

  static bool uses_bfloat16();

  NetRuntime(Architecture architecture, const ModelFile& model);
  ~NetRuntime();
  NetRuntime(const NetRuntime&) = delete;
  NetRuntime& operator=(const NetRuntime&) = delete;

  const Architecture& architecture() const { return architecture_; }

  /// Adds the network's detail for `low`, grey or RGB, to its enlargement `high`.
  /// `gain` scales it at each pixel of `low`.
  void add_detail(const Planes& low, const Plane& gain, Planes& high) const;

 private:
  struct State;

  Architecture architecture_;
  std::unique_ptr<State> state_;
};

}  // namespace facesr
