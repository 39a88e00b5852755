#pragma once

#include <string>
#include <vector>

namespace facesr {

/// The words as a shell would take them back.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace facesr
