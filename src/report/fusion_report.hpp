#pragma once

#include "facesr/fusion.hpp"
#include "report/json.hpp"
#include "report/report_file.hpp"

namespace facesr {

/// Why a frame was or was not used, in plain words.
std::string_view reason_for(FrameUse use);

struct FusedFace {
  /// The reference frame, and the part of it that was fused.
  ImageView scene;
  Rect area;
  ImageView fused;
  bool too_small;
};

/// The part of a report that shows one face, whose record is `face`.
std::string fusion_section(const Json& face, const FusedFace& pictures);

/// The faces are in section 0.
void finish_fusion_report(ReportFile& report, Json record);

}  // namespace facesr
