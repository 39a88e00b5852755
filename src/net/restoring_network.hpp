#pragma once

#include "image/plane.hpp"
#include "net/restorer.hpp"
#include "net/runtime.hpp"

namespace facesr {

/// A `Restorer` with its weights. Safe to call from many threads.
class RestoringNetwork {
 public:
  /// Writes what other frames show, for a fusing design at that level, over a picture of `size`.
  using WriteEvidence = std::function<void(int level, Size size, float* input)>;

  RestoringNetwork(Restorer design, const ModelFile& model);

  /// Enlarges by `scale`, or else by the nearest that the face's level has.
  Planes restore(const Planes& low, int scale, float face_width,
                 const WriteEvidence& evidence = {}) const;

  const Restorer& design() const { return design_; }
  const Route& route_for(int level, int scale) const;

 private:
  Planes follow(const Route& route, const Planes& low, const WriteEvidence& evidence) const;

  Restorer design_;
  std::vector<Route> routes_;
  NetRuntime runtime_;
};

}  // namespace facesr
