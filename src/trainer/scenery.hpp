#pragma once

#include "base/random.hpp"
#include "image/plane.hpp"

namespace facesr {

/// Gives a sharp crop the variety that portraits lack: dim, faded and harsh light, grey and toned
/// prints, and saturated colours. The planes may be grey or RGB, before and after.
void vary_light(Planes& planes, Random& random);

/// Draws lettering, a flat colour or a fine neutral pattern over part of a crop that will be shrunk
/// by `scale`, as captions, clocks and fabrics appear in people's pictures.
void add_graphics(Planes& planes, int scale, Random& random);

}  // namespace facesr
