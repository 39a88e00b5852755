#include "model/metadata.hpp"

#include "base/fail.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"
#include "model/limits.hpp"

namespace facesr {

using nlohmann::json;

json to_metadata(const ModelInfo& info) {
  json landmarks;
  for (const Point& point : info.landmarks) landmarks.push_back({point.x, point.y});
  return {{"method", info.method},
          {"scale", json(info.scale).dump()},
          {"frame", json{info.frame.width, info.frame.height}.dump()},
          {"landmarks", landmarks.dump()},
          {"face_widths", json{info.min_face, info.max_face}.dump()},
          {"degradation", info.degradation},
          {"options", json(info.options).dump()},
          {"command", info.command},
          {"data", info.data},
          {"licence", info.licence}};
}

ModelInfo from_metadata(const json& metadata) {
  const auto text = [&](const char* key) { return metadata.at(key).get<std::string>(); };
  const auto within = [](const json& value, const char* key, double low, double high) {
    const double number = value;
    if (number < low || number > high) {
      fail(ErrorCode::bad_model, "the model's {} holds {}, outside {} to {}", key, number, low,
           high);
    }
    return number;
  };
  const auto integer = [&](const json& value, const char* key, int low, int high) {
    return static_cast<int>(within(value, key, low, high));
  };

  ModelInfo info{.method = text("method"),
                 .scale = integer(json::parse(text("scale")), "scale", 2, kMaxScale),
                 .degradation = text("degradation"),
                 .options = json::parse(text("options")),
                 .command = text("command"),
                 .data = text("data"),
                 .licence = text("licence")};
  const json frame = json::parse(text("frame"));
  info.frame = {integer(frame.at(0), "frame", info.scale, kMaxFrameSide),
                integer(frame.at(1), "frame", info.scale, kMaxFrameSide)};
  const json widths = json::parse(text("face_widths"));
  info.min_face = integer(widths.at(0), "face_widths", 1, kMaxFrameSide);
  info.max_face = integer(widths.at(1), "face_widths", info.min_face, kMaxFrameSide);
  const json landmarks = json::parse(text("landmarks"));
  for (std::size_t i = 0; i < info.landmarks.size(); ++i) {
    const auto coordinate = [&](int axis) {
      return static_cast<float>(
          within(landmarks.at(i).at(axis), "landmarks", -kMaxFrameSide, 2 * kMaxFrameSide));
    };
    info.landmarks[i] = {coordinate(0), coordinate(1)};
  }
  if (!std::ranges::contains(degradation_names(), info.degradation)) {
    fail(ErrorCode::bad_model, "the model names an unknown degradation");
  }
  return info;
}

}  // namespace facesr
