#pragma once

#include "image/degradation.hpp"

namespace facesr {

/// Draws a picture's whole history: lens, sensor, the camera's software, saving, resizing, printing
/// and saving again. The larger its result, `low`, the more of its resolution may be lost.
Degradation draw_history(Size low, int scale, Random& random);

}  // namespace facesr
