#include "report/json.hpp"

#include <cmath>

#include "base/sha256.hpp"
#include "facesr/facesr.hpp"
#include "methods/method.hpp"

namespace facesr {

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double rounded(double value, int decimals) {
  const double unit = std::pow(10, decimals);
  return std::round(value * unit) / unit;
}

Json json_of(const Box& box) {
  return {rounded(box.x, 2), rounded(box.y, 2), rounded(box.width, 2), rounded(box.height, 2)};
}

Json json_of(const Face& face) {
  Json landmarks;
  if (face.landmarks) {
    for (const Point& point : *face.landmarks)
      landmarks.push_back({rounded(point.x, 2), rounded(point.y, 2)});
  }
  return {{"box", json_of(face.box)},
          {"score", rounded(face.score, 3)},
          {"landmarks", landmarks},
          {"status", to_string(face.status)}};
}

Json json_of(std::span<const Face> faces) {
  Json list = Json::array();
  for (const Face& face : faces) list.push_back(json_of(face));
  return list;
}

Json json_of(const Model& model) {
  const ModelInfo& info = model.info();
  return {{"method", info.method},
          {"scale", info.scale},
          {"frame", {info.frame.width, info.frame.height}},
          {"face_widths", {info.min_face, info.max_face}},
          {"degradation", info.degradation},
          {"options", info.options},
          {"parameters", model.file().parameter_count()},
          {"bytes", model.bytes().size()},
          {"command", info.command},
          {"data", info.data},
          {"licence", info.licence},
          {"format", model.file().format()},
          {"sha256", sha256(model.bytes())}};
}

Json json_of_build(int threads) {
  Json build{{"version", version()}, {"detector", detector_name()}, {"threads", threads}};
  for (const MethodSpec& spec : method_table()) {
    const bool ready = spec.family == MethodSpec::Family::interpolator || is_bundled(spec.name);
    build["methods"].push_back({{"name", spec.name},
                                {"summary", spec.summary},
                                {"needs_training", !ready},
                                {"synthesises", spec.synthesises}});
  }
  return build;
}

Json json_of(const Score& score) {
  return {{"psnr", rounded(score.psnr, 4)}, {"ssim", rounded(score.ssim, 5)}};
}

}  // namespace facesr
