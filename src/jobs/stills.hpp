#pragma once

#include <span>

#include "io/clip.hpp"
#include "jobs/inputs.hpp"

namespace facesr {

/// Pictures of one size, read as the frames of a clip.
class Stills final : public Clip {
 public:
  /// Throws if the options' range holds none of them.
  Stills(std::span<const Input> pictures, const ClipOptions& options);

  std::optional<Frame> next() override;
  double fraction_read() const override;

 private:
  std::span<const Input> pictures_;
  int first_;
  int end_;
  int next_;
  Size size_;
};

}  // namespace facesr
