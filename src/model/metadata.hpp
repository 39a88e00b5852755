#pragma once

#include <nlohmann/json.hpp>

#include "facesr/model.hpp"

namespace facesr {

/// Safetensors metadata holds only strings, so other values are JSON inside a string.
nlohmann::json to_metadata(const ModelInfo& info);

/// Throws `Error` for a value out of range, and a JSON exception for one that is missing.
ModelInfo from_metadata(const nlohmann::json& metadata);

}  // namespace facesr
