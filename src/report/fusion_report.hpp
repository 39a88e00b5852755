#pragma once

#include "facesr/fusion.hpp"
#include "report/json.hpp"
#include "report/report_file.hpp"

namespace facesr {

/// Why a frame was or was not used, in plain words.
std::string_view reason_for(FrameUse use);

/// The part of a report that shows one face: `face` is its record, `input` its reference pixels.
std::string fusion_section(const Json& face, const ImageView& input, const ImageView& fused);

/// The faces are in section 0.
void finish_fusion_report(ReportFile& report, Json record);

}  // namespace facesr
