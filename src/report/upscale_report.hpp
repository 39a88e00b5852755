#pragma once

#include "pipeline/engine.hpp"
#include "report/json.hpp"

namespace facesr {

/// What a result depends on besides its input: version, options, detector and model hashes.
Json provenance_of(const Engine& engine, const Request& request);

/// The part of a report that shows one picture. `number` tells its links from other pictures'.
std::string picture_section(int number, const ImageView& input, const Result& result,
                            const Engine& engine);

/// A whole page. Each record is an input's JSON line, shown with its section if it has one.
std::string upscale_report(const Json& provenance, std::span<const Json> records,
                           std::span<const std::string> sections);

}  // namespace facesr
