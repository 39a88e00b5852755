#pragma once

#include "jobs/video_support.hpp"

namespace facesr {

const VideoSupport& ffmpeg_support();

}  // namespace facesr
