#include "report/fusion_report.hpp"

#include <utility>

#include <fmt/ranges.h>

#include "face/boxes.hpp"
#include "image/resample.hpp"
#include "report/html.hpp"

namespace facesr {
namespace {

/// The whole frame with the area marked, and the other frames that are worth a try.
std::string place_in_clip(const Json& face, const FusedFace& pictures) {
  const std::vector<int> others = face.value("next_best", std::vector<int>());
  return fmt::format(
      "<p>It is marked here in frame {}.{}</p>{}", face["frame"].get<int>(),
      others.empty() ? ""
                     : fmt::format(" The next best to give to <code>--frame</code>: {}.",
                                   fmt::join(others, ", ")),
      html::comparison(
          pictures.scene.size(), html::data_url(pictures.scene, {1024, false, 80}), "",
          fmt::format(R"(<a data-box="{}"></a>)", to_line(json_of(as_box(pictures.area))))));
}

}  // namespace

std::string_view reason_for(FrameUse use) {
  constexpr std::array<std::string_view, 5> kReasons{
      "the result has this frame's pose and position", "it agrees with the reference",
      "it repeats another frame", "it could not be laid on the reference",
      "it differs too much: a turn, an occlusion or another face"};
  return kReasons[std::to_underlying(use)];
}

std::string fusion_section(const Json& face, const FusedFace& pictures) {
  const ImageView input = pictures.scene.crop(pictures.area);
  const ImageView& fused = pictures.fused;
  std::string rows;
  for (const Json& frame : face["fused_frames"]) {
    rows += fmt::format("<tr><td>{}<td>{:.3f}<td>{}<td>{:.2f}<td>{}", frame["frame"].get<int>(),
                        frame["seconds"].get<double>(), frame["use"].get<std::string>(),
                        frame["weight"].get<double>(), frame["reason"].get<std::string>());
  }
  Json facts;
  for (const char* key : {"frame", "area", "blur", "noise", "output_sha256"})
    facts[key] = face[key];
  const PreviewOptions exact{.longest_side = kMaxScale * FusionRequest::kLargestSide};
  const Image bicubic = to_image(resize(read_colour(input), fused.size()));
  return fmt::format(
      R"(<section class="fused"><h2>{}</h2>{}{}{}<div class="row">{}{}{}</div>{})"
      "<table><tr><th>Frame<th>Seconds<th>Use<th>Weight<th>Reason{}</table>{}</section>\n",
      html::escaped(face["output"].get<std::string>()),
      face["status"] == "fused"
          ? ""
          : R"(<p class="warning">The other frames added nothing: this is one frame, enlarged.</p>)",
      pictures.too_small ? html::kTooSmallToTrust : "",
      html::comparison(input.size(), html::data_url(bicubic, exact), html::data_url(fused, exact)),
      html::figure(input, "Reference frame"), html::figure(bicubic, "Bicubic"),
      html::figure(fused, "Fused"), place_in_clip(face, pictures), rows,
      html::folded_facts("Place, camera and hash", facts));
}

void finish_fusion_report(ReportFile& report, Json record) {
  const std::string detail = record["detail"];
  const std::string damage = record.value("damage", "");
  const bool faceless = record["faces"].empty();
  for (const char* key : {"faces", "detail", "status", "damage"}) record.erase(key);
  report.finish(
      "facesr fusion report",
      {fmt::format(
           "<p>The detail in these pictures comes from <strong>{}</strong>. A fused face is "
           "an estimate, and cannot identify anyone.</p>\n{}",
           html::escaped(detail),
           damage.empty() ? "" : fmt::format(R"(<p class="error">{}</p>)", html::escaped(damage))),
       "<hr>" + html::folded_facts("Files, version, options and hashes", record)},
      1, [&](int) { return ReportFile::Surround{faceless ? "<p>No face was found.</p>" : ""}; });
}

}  // namespace facesr
