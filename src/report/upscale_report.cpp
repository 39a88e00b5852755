#include "report/upscale_report.hpp"

#include <fmt/core.h>

#include "base/sha256.hpp"
#include "face/boxes.hpp"
#include "facesr/facesr.hpp"
#include "image/levels.hpp"
#include "image/resample.hpp"
#include "report/html.hpp"

namespace facesr {
namespace {

/// With fewer input pixels between the eyes, an eye is about one pixel: its shape is all guess.
constexpr float kTrustedEyeDistance = 8;
constexpr int kOverviewSide = 1600;
constexpr float kDetailGain = 4;
/// A larger face is shown by its middle.
constexpr int kLargestShown = 160;

std::string origin_of_detail(const Face& face, const Engine& engine) {
  if (face.status == FaceStatus::enhanced) {
    return "Its fine detail was estimated from other people's faces. It was not recorded.";
  }
  if (face.status == FaceStatus::interpolated) return "It was interpolated: no detail was added.";
  if (face.status == FaceStatus::unchanged) return "The model found nothing in it to restore.";
  const char* why = face.status == FaceStatus::too_small   ? "too small"
                    : face.status == FaceStatus::too_large ? "too large"
                                                           : "turned too far";
  return fmt::format("It is {} for the face model, so {}.", why,
                     engine.background().model()
                         ? "the general network estimated its detail from other pictures"
                         : "it was interpolated: no detail was added");
}

std::string face_section(const std::string& id, int index, const ImageView& input,
                         const Result& result, const Engine& engine, const Levels& levels) {
  const Face& face = result.faces[index];
  const int scale = engine.options().scale;
  const Rect crop = crop_area(face, input.size());
  const Rect area =
      intersect(crop, enclose(box_around(centre_of(as_box(crop)), kLargestShown, kLargestShown)));
  const ImageView enlarged =
      enlarged_face(result, index, input.size(), scale).crop(relative_to(crop, area) * scale);
  Planes low = read_colour(input.crop(area));
  levels.apply(low);
  const Planes smooth = interpolate(low, scale);
  const Plane high = luma(read_colour(enlarged));
  const Plane misfit = luma(low) - resize(high, size_of(area));

  const Landmarks points = landmarks_of(face);
  const float eyes = std::hypot(points[1].x - points[0].x, points[1].y - points[0].y);
  return fmt::format(
      R"(<section class="face" id="{}"><h3>Face {}</h3><p>{} {}<br>Its eyes are {}{:.1f} input pixels apart. )"
      R"(Shrunk back, the result differs from the input by {:.1f} grey levels (root mean square).</p>)"
      R"(<div class="row">{}{}{}{}</div></section>)"
      "\n",
      id, index, origin_of_detail(face, engine),
      eyes < kTrustedEyeDistance
          ? R"(<span class="warning">This face is too small to trust: do not rely on its features.</span>)"
          : "",
      face.landmarks ? "" : "about ", eyes, std::sqrt(misfit.square().mean()),
      html::figure(to_image(low), "Input pixels"), html::figure(to_image(smooth), "Bicubic"),
      html::figure(enlarged, "Result"),
      html::figure(to_image({128 + kDetailGain * (high - luma(smooth))}),
                   fmt::format("Added detail, times {}", kDetailGain)));
}

}  // namespace

Json provenance_of(const Engine& engine, const Request& request) {
  const auto hash_of = [](const LoadedMethod& method) {
    return method.model() ? Json(sha256(method.model()->bytes())) : Json();
  };
  Json boxes = Json::array();
  for (const Box& box : request.boxes) boxes.push_back(json_of(Face{box})["box"]);
  const UpscalerOptions& options = engine.options();
  return {
      {"version", version()},
      {"options",
       {{"method", options.method},
        {"scale", options.scale},
        {"strength", rounded(options.strength, 6)},
        {"levels", options.levels},
        {"aligned", request.aligned},
        {"boxes", boxes}}},
      {"detector", detector_name()},
      {"model_sha256", hash_of(engine.main())},
      {"background_model_sha256", engine.needs_faces() ? hash_of(engine.background()) : Json()}};
}

ImageView enlarged_face(const Result& result, int index, Size input, int scale) {
  if (result.image.empty()) return result.crops[index];
  return result.image.view().crop(crop_area(result.faces[index], input) * scale);
}

void add_picture_section(ReportFile& report, int number, const ImageView& input,
                         const Result& result, const Engine& engine) {
  const ReportFile::Append append = report.section(number);
  const auto id_of = [&](int index) { return fmt::format("p{}f{}", number, index); };
  const Box all = as_box(whole(input.size()));
  std::string marks;
  for (int index = 0; index < std::ssize(result.faces); ++index) {
    const Box& box = result.faces[index].box;
    marks += fmt::format(
        R"(<a href="#{}" style="left:{:.2f}%;top:{:.2f}%;width:{:.2f}%;height:{:.2f}%">{}</a>)",
        id_of(index), 100 * box.x / all.width, 100 * box.y / all.height,
        100 * box.width / all.width, 100 * box.height / all.height, index);
  }
  // Each face is shown beside its input with the same tones, so that only detail differs.
  const Levels levels = engine.options().levels ? Levels::of(input) : Levels();
  const bool compared = !result.image.empty();
  const std::string before = html::data_url(input, kOverviewSide);
  append(fmt::format(
      R"(<div class="compare" style="max-width:{:.0f}vh"><img alt="" src="{}">{}{}</div>{}<p>{}</p>)"
      "\n{}",
      80 * all.width / all.height, compared ? html::data_url(result.image, kOverviewSide) : before,
      compared ? fmt::format(R"(<img class="before" alt="" src="{}">)", before) : "", marks,
      compared
          ? R"(<label class="slider">Before <input type="range" aria-label="Before and after"> After</label>)"
          : "",
      engine.background().model() && engine.options().strength > 0
          ? "Outside the faces, a general network estimated detail from other pictures."
          : "Outside the faces, the picture was only interpolated.",
      result.faces.empty() ? "<p>No face was found.</p>" : ""));
  for (int index = 0; index < std::ssize(result.faces); ++index)
    append(face_section(id_of(index), index, input, result, engine, levels));
}

void finish_upscale_report(ReportFile& report, const Json& provenance,
                           std::span<const Json> records) {
  const std::string introduction =
      "<p>An enlarged face is an estimate. It cannot identify anyone, and it is not evidence of "
      "any detail that the input does not show.</p>\n" +
      html::facts(provenance);
  const auto heading = [&](int number) {
    Json facts = records[number];
    for (const auto& [key, value] : provenance.items()) facts.erase(key);
    facts.erase("faces");
    return fmt::format("<h2>{}</h2>\n{}", html::escaped(facts["input"].get<std::string>()),
                       html::facts(facts));
  };
  report.finish("facesr report", introduction, static_cast<int>(records.size()), heading);
}

}  // namespace facesr
