#pragma once

#include <functional>
#include <string_view>

namespace facesr {

/// Hears that `fraction` (0 to 1) of a named stage is done, and returns false to cancel the job.
/// It is called from any worker thread, one call at a time.
using Progress = std::function<bool(std::string_view stage, double fraction)>;

}  // namespace facesr
