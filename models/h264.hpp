#pragma once

#include "base/random.hpp"
#include "image/plane.hpp"

namespace facesr {

/// A `VideoCodec`: x264, with settings drawn at random. The frames' sides must be even.
void through_h264(std::vector<Planes>& frames, Random& random);

}  // namespace facesr
