#pragma once

#include "pipeline/engine.hpp"
#include "report/json.hpp"
#include "report/report_file.hpp"

namespace facesr {

/// What a result depends on besides its input: version, options, detector and model hashes.
Json provenance_of(const Engine& engine, const Request& request);

/// A face of `result` with its surroundings, from the whole picture if that was made.
ImageView enlarged_face(const Result& result, int index, Size input, int scale);

struct ReportedPicture {
  ImageView input;
  /// An ICC profile; empty for sRGB.
  std::string_view profile;
  const Result& result;
};

/// Shows one picture, a face at a time. `number` tells its links from other pictures'.
void add_picture_section(ReportFile& report, int number, const ReportedPicture& picture,
                         const Engine& engine);

/// Each record is an input's JSON line, shown after its section if it has one.
void finish_upscale_report(ReportFile& report, const Json& provenance,
                           std::span<const Json> records);

}  // namespace facesr
