#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "facesr/face.hpp"
#include "facesr/model.hpp"
#include "facesr/quality.hpp"

namespace facesr {

using Json = nlohmann::ordered_json;

/// On one line. Bytes of a file name that are not UTF-8 become U+FFFD.
std::string to_line(const Json& json);

Json json_of(const Box& box);
Json json_of(const Face& face);
Json json_of(std::span<const Face> faces);
Json json_of(const Model& model);
/// JSON has no infinity, so equal pictures have a PSNR of null.
Json json_of(const Score& score);

/// The version, the detector and the methods.
Json json_of_build(int threads);

/// The nearest number with this many decimals, which prints without a float's noise.
double rounded(double value, int decimals);

}  // namespace facesr
