#include "report/upscale_report.hpp"

#include <fmt/core.h>

#include "base/sha256.hpp"
#include "face/boxes.hpp"
#include "facesr/facesr.hpp"
#include "image/levels.hpp"
#include "image/resample.hpp"
#include "report/face_notes.hpp"
#include "report/html.hpp"

namespace facesr {
namespace {

constexpr int kOverviewSide = 1280;
constexpr float kDetailGain = 4;
/// A larger face is shown by its middle.
constexpr int kLargestShown = 160;
/// Twice the width that a face's figures are given, for screens with fine pixels.
constexpr int kFigureSide = 320;
/// A report is for looking at and passing on. The results themselves are the files.
constexpr int kOverviewQuality = 75;
constexpr int kFigureQuality = 82;

std::string face_section(const std::string& id, int index, const ReportedPicture& picture,
                         const Engine& engine, const Levels& levels) {
  const auto& [input, profile, result] = picture;
  const Face& face = result.faces[index];
  const int scale = engine.options().scale;
  const Rect crop = crop_area(face, input.size());
  const Rect area =
      intersect(crop, enclose(box_around(centre_of(as_box(crop)), kLargestShown, kLargestShown)));
  const ImageView enlarged =
      enlarged_face(result, index, input.size(), scale).crop(relative_to(crop, area) * scale);
  Planes low = read_colour(input.crop(area));
  levels.apply(low);
  const Plane high = luma(read_colour(enlarged));
  const Plane misfit = luma(low) - resize(high, size_of(area));

  // Input pixels that are large enough to tell apart are shown exactly.
  const bool coarse = 3 * std::max(area.width, area.height) <= kFigureSide / 2;
  const PreviewOptions compressed{kFigureSide, false, kFigureQuality, profile};
  return fmt::format(
      R"(<section class="face" id="{}"><h3>Face {}</h3><div class="row">{}{}{}</div>{})"
      R"(<p>{} Its eyes are {}{:.1f} input pixels apart. Shrunk back, the result differs from the )"
      R"(input by {:.1f} grey levels (root mean square).</p></section>)"
      "\n",
      id, index, html::figure(to_image(low), "Input pixels", {kFigureSide, coarse, 92, profile}),
      html::figure(enlarged, "Result", compressed),
      html::figure(to_image({128 + kDetailGain * (high - interpolate(luma(low), scale))}),
                   fmt::format("Added detail, times {}", kDetailGain),
                   {kFigureSide / 2, false, kOverviewQuality}),
      is_too_small_to_trust(face) ? html::kTooSmallToTrust : "", origin_of_detail(face, engine),
      face.landmarks ? "" : "about ", eye_distance(face), std::sqrt(misfit.square().mean()));
}

}  // namespace

Json provenance_of(const Engine& engine, const Request& request) {
  const auto hash_of = [](const LoadedMethod& method) {
    return method.model() ? Json(sha256(method.model()->bytes())) : Json();
  };
  Json boxes = Json::array();
  for (const Box& box : request.boxes) boxes.push_back(json_of(box));
  const UpscalerOptions& options = engine.options();
  Json provenance{
      {"version", version()},
      {"options",
       {{"method", options.method},
        {"scale", options.scale},
        {"strength", rounded(options.strength, 6)},
        {"levels", options.levels},
        {"aligned", request.aligned},
        {"boxes", boxes}}},
      {"synthesised_texture", engine.synthesises()},
      {"detector", detector_name()},
      {"model_sha256", hash_of(engine.main())},
      {"background_model_sha256", engine.needs_faces() ? hash_of(engine.background()) : Json()}};
  if (options.min_score != kUsualMinScore)
    provenance["options"]["min_score"] = rounded(options.min_score, 6);
  return provenance;
}

ImageView enlarged_face(const Result& result, int index, Size input, int scale) {
  if (result.image.empty()) return result.crops[index];
  return result.image.view().crop(crop_area(result.faces[index], input) * scale);
}

void add_picture_section(ReportFile& report, int number, const ReportedPicture& picture,
                         const Engine& engine) {
  const auto& [input, profile, result] = picture;
  const ReportFile::Append append = report.section(number);
  const auto id_of = [&](int index) { return fmt::format("p{}f{}", number, index); };
  std::string marks;
  for (int index = 0; index < std::ssize(result.faces); ++index) {
    marks += fmt::format(R"(<a href="#{}" data-box="{}" aria-label="Face {}"></a>)", id_of(index),
                         to_line(json_of(result.faces[index].box)), index);
  }
  const PreviewOptions overview{kOverviewSide, false, kOverviewQuality, profile};
  // Compression's blocks would be enlarged along with a small input.
  PreviewOptions of_input = overview;
  if (2 * std::max(input.width(), input.height()) <= kOverviewSide) of_input.jpeg_quality = 92;
  append(html::comparison(input.size(), html::data_url(input, of_input),
                          result.image.empty() ? "" : html::data_url(result.image, overview),
                          marks));
  append(fmt::format(
      R"(<p>{}{}</p><div class="faces">)", result.faces.empty() ? "No face was found. " : "",
      engine.background().model() && engine.options().strength > 0
          ? "Outside the faces, a general network estimated detail from other pictures."
          : "Outside the faces, the picture was only interpolated."));
  // Each face is shown beside its input with the same tones, so that only detail differs.
  const Levels levels = engine.options().levels ? Levels::of(input) : Levels();
  for (int index = 0; index < std::ssize(result.faces); ++index)
    append(face_section(id_of(index), index, picture, engine, levels));
  append("</div>\n");
}

void finish_upscale_report(ReportFile& report, const Json& provenance,
                           std::span<const Json> records) {
  const auto surround = [&](int number) {
    Json facts = records[number];
    for (const auto& [key, value] : provenance.items()) facts.erase(key);
    facts.erase("faces");
    const std::string error = facts.value("error", "");
    return ReportFile::Surround{
        fmt::format(
            "<h2>{}</h2>\n{}", html::escaped(facts["input"].get<std::string>()),
            error.empty() ? "" : fmt::format(R"(<p class="error">{}</p>)", html::escaped(error))),
        html::folded_facts("Files and hashes", facts)};
  };
  const std::string warning =
      provenance["synthesised_texture"] == true
          ? R"(<p class="warning">The texture of these faces is synthesised: hair, lashes and skin )"
            "look like a photograph's, but were not recorded so.</p>\n"
          : "";
  report.finish(
      "facesr report",
      {warning + "<p>An enlarged face is an estimate. It cannot identify anyone, and it is not "
                 "evidence of any detail that the input does not show. The pictures on this page "
                 "are compressed copies.</p>\n",
       "<hr>" + html::folded_facts("Version, options and models", provenance)},
      static_cast<int>(records.size()), surround);
}

}  // namespace facesr
