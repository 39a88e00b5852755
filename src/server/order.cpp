#include "server/order.hpp"

#include <set>

#include "base/fail.hpp"
#include "image/resample.hpp"
#include "methods/method.hpp"
#include "report/shell.hpp"

namespace facesr::server {
namespace {

using Command = Order::Command;

constexpr std::array<std::string_view, 3> kCommands{"upscale", "detect", "fuse"};
constexpr double kLatestSecond = 1e9;
constexpr double kFarthestPixel = 1e6;

/// Reads an object's fields by type and range, and knows which were never asked for.
class Fields {
 public:
  explicit Fields(const Json& object) : object_(object) {}

  /// Null counts as absent.
  const Json* find(const std::string& name) {
    known_.insert(name);
    const auto found = object_.find(name);
    return found == object_.end() || found->is_null() ? nullptr : &*found;
  }

  template <class Number>
  std::optional<Number> number(const std::string& name, Number least, Number most) {
    const Json* value = find(name);
    if (value == nullptr) return std::nullopt;
    constexpr bool kWhole = std::is_integral_v<Number>;
    require((kWhole ? value->is_number_integer() : value->is_number()) &&
                value->get<double>() >= least && value->get<double>() <= most,
            "{} must be a {}number from {} to {}", name, kWhole ? "whole " : "", least, most);
    return value->get<Number>();
  }

  bool flag(const std::string& name, bool fallback = false) {
    const Json* value = find(name);
    require(value == nullptr || value->is_boolean(), "{} must be true or false", name);
    return value == nullptr ? fallback : value->get<bool>();
  }

  std::string text(const std::string& name, const std::string& fallback = {}) {
    const Json* value = find(name);
    require(value == nullptr || value->is_string(), "{} must be text", name);
    return value == nullptr ? fallback : value->get<std::string>();
  }

  void check_all_known(std::string_view subject) const {
    for (const auto& [name, value] : object_.items())
      require(known_.contains(name), "{} has no option '{}'", subject, name);
  }

 private:
  const Json& object_;
  std::set<std::string> known_{"file"};
};

std::optional<std::vector<Box>> boxes_in(Fields& fields) {
  const Json* list = fields.find("boxes");
  if (list == nullptr) return std::nullopt;
  const auto is_box = [](const Json& box) {
    const auto is_near = [](const Json& value) {
      return value.is_number() && std::abs(value.get<double>()) <= kFarthestPixel;
    };
    return box.is_array() && box.size() == 4 && std::all_of(box.begin(), box.end(), is_near) &&
           box[2].get<float>() > 0 && box[3].get<float>() > 0;
  };
  require(list->is_array() && std::all_of(list->begin(), list->end(), is_box),
          "boxes must be a list of [x, y, width, height], with a positive width and height");
  std::vector<Box> boxes;
  for (const Json& box : *list) boxes.push_back({box[0], box[1], box[2], box[3]});
  return boxes;
}

ClipOptions clip_options_in(Fields& fields) {
  const ClipOptions clip{.start = fields.number("start", 0.0, kLatestSecond).value_or(0),
                         .end = fields.number("end", 0.0, kLatestSecond),
                         .deinterlace = fields.flag("deinterlace")};
  require(!clip.end || *clip.end > clip.start, "end is {} s, but must come after the start at {} s",
          clip.end.value_or(0), clip.start);
  return clip;
}

/// The command line has no word for "no faces", but the background's method does the same.
std::string method_name(const Order& order) {
  const std::string_view background = find_method(order.method.method).background;
  return order.boxes && order.boxes->empty() && !background.empty() ? std::string(background)
                                                                    : order.method.method;
}

std::string extension_for(const Order& order, const Upload& upload, const std::string& format) {
  if (order.command == Command::upscale && upload.is_clip()) {
    std::string extension = "." + (format.empty() ? "mp4" : format);
    require(format.find_first_of("./") == std::string::npos && can_hold_a_clip("clip" + extension),
            "format must be a video's extension, such as mp4, mkv, mov or webm");
    return extension;
  }
  return std::string(format_named(format.empty() ? "png" : format).extensions[0]);
}

/// A name that a program could not take for an option.
std::string operand(const std::string& name) { return name.starts_with('-') ? "./" + name : name; }

}  // namespace

Order Order::parse(const Json& json, const Upload& upload) {
  Fields fields(json);
  const std::string name = fields.text("command", "upscale");
  const auto* known = std::ranges::find(kCommands, name);
  require(known != kCommands.end(), "command must be upscale, detect or fuse");
  Order order{.command = static_cast<Command>(known - kCommands.begin())};
  if (upload.is_clip()) order.clip = clip_options_in(fields);
  if (order.command != Command::detect) {
    order.method.levels = fields.flag("levels");
    order.boxes = boxes_in(fields);
    if (order.boxes) faces_in_boxes(*order.boxes, upload.size());
    if (upload.is_clip()) order.saving = {fields.text("format"), fields.flag("keep_metadata")};
  }
  if (order.command == Command::upscale) {
    order.method.method = find_method(fields.text("method", "net")).name;
    order.method.scale = fields.number("scale", 1, kMaxScale).value_or(upload.suitable_scale());
    order.method.strength = fields.number("strength", 0.F, 1.F).value_or(1);
  }
  if (order.command == Command::fuse) {
    require(upload.is_clip(), "fuse needs a clip, but {} is a picture", upload.name());
    order.frame = fields.number("frame", 0, FusionJob::kLastFrame);
    require(order.frame && order.boxes && order.boxes->size() == 1,
            "fuse needs a frame, and one box in boxes");
    order.length = fields.number("length", 1, FusionJob::kLongestShot).value_or(order.length);
    order.method.scale = fields.number("scale", 1, kMaxScale).value_or(FusionJob().scale);
    order.prior = fields.flag("prior", true);
  }
  fields.check_all_known(fmt::format("{}, for a {},", name, upload.is_clip() ? "clip" : "picture"));
  extension_for(order, upload, order.saving.format);
  return order;
}

UpscaleJob Order::upscale_job(const FileOptions& files) const {
  UpscaleJob job{.files = files, .method = method, .boxes = boxes.value_or(std::vector<Box>())};
  job.method.method = method_name(*this);
  return job;
}

FusionJob Order::fusion_job(const FileOptions& files) const {
  return {.files = files,
          .frame = frame,
          .boxes = boxes.value(),
          .length = length,
          .prior = prior,
          .levels = method.levels,
          .scale = method.scale};
}

std::string Order::result_name(const Upload& upload, const Saving& how) const {
  const std::string stem = std::filesystem::path(upload.name()).stem();
  const std::string extension = extension_for(*this, upload, how.format);
  if (how.face) return fmt::format("{}_{:02}{}", stem, *how.face, extension);
  if (command == Command::upscale) return fmt::format("{}_{}x{}", stem, method.scale, extension);
  return fmt::format("{}_frame{}_{}{}", stem, frame.value_or(0),
                     length == 1 ? "single"
                     : prior     ? "fused"
                                 : "no-prior",
                     extension);
}

std::string Order::command_line(const Upload& upload, const Saving& how) const {
  std::vector<std::string> words{"facesr", std::string(kCommands[static_cast<int>(command)]),
                                 operand(upload.name())};
  const auto flag = [&](bool given, const char* option) {
    if (given) words.emplace_back(option);
  };
  const auto value = [&](bool given, const char* option, const auto& setting) {
    if (given) words.insert(words.end(), {option, fmt::format("{}", setting)});
  };
  value(upload.page().has_value(), "--page", upload.page().value_or(0));
  if (command == Command::upscale) {
    value(true, "-s", method.scale);
    value(method_name(*this) != "net", "-m", method_name(*this));
    value(method.strength != 1, "--strength", method.strength);
  }
  value(command == Command::fuse && method.scale != FusionJob().scale, "-s", method.scale);
  flag(method.levels, "--levels");
  value(clip.start > 0, "--start", clip.start);
  value(clip.end.has_value(), "--end", clip.end.value_or(0));
  flag(clip.deinterlace, "--deinterlace");
  value(frame.has_value(), "--frame", frame.value_or(0));
  value(length != FusionJob().length, "--length", length);
  flag(!prior, "--no-prior");
  for (const Box& box : boxes.value_or(std::vector<Box>()))
    words.push_back(fmt::format("--box={},{},{},{}", box.x, box.y, box.width, box.height));
  flag(how.keep_metadata, "--keep-metadata");
  // A face that is cut from the whole result may differ in its last bit from one made alone.
  value(command != Command::detect, "-o", operand(result_name(upload, {.format = how.format})));
  value(how.face.has_value(), "--faces", "faces");
  return shell_line(words);
}

}  // namespace facesr::server
