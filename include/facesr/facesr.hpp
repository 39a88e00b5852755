#pragma once

#include <string_view>

#include "facesr/error.hpp"
#include "facesr/face.hpp"
#include "facesr/fusion.hpp"
#include "facesr/image.hpp"
#include "facesr/model.hpp"
#include "facesr/quality.hpp"
#include "facesr/training.hpp"
#include "facesr/upscaler.hpp"
#include "facesr/video.hpp"

namespace facesr {

std::string_view version();

}  // namespace facesr
