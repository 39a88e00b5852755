#include "facesr/facesr.hpp"

std::string_view facesr::version() { return FACESR_VERSION; }
