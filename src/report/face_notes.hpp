#pragma once

#include <string>

#include "pipeline/engine.hpp"

/// What a person should know about an enlarged face, in reports and on the page.
namespace facesr {

/// In input pixels.
float eye_distance(const Face& face);
bool is_too_small_to_trust(const Face& face);

/// A sentence that says where the face's detail came from.
std::string origin_of_detail(const Face& face, const Engine& engine);

}  // namespace facesr
