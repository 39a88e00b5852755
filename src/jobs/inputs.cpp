#include "jobs/inputs.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_set>
#include <utility>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "io/formats.hpp"
#include "io/picture_kind.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// Notes and sidecars lie in many folders of pictures, and are not worth the tenth of a second that
/// FFmpeg takes to load. Throws if the file cannot be read.
bool is_text(const fs::path& path) {
  constexpr std::size_t kSampleBytes = 4096;
  const std::string sample = read_file(path, kSampleBytes);
  if (sample.starts_with("\xFF\xFE")) return true;  // UTF-16, as Windows writes it.
  // Its pixels follow a line of text unencoded, and dim ones pass for letters.
  if (sample.starts_with("YUV4MPEG")) return false;
  return std::ranges::all_of(sample, [](unsigned char c) { return c >= ' ' || std::isspace(c); });
}

bool has_media_name(const fs::path& path) {
  return format_of_name(path) != nullptr || has_video_name(path);
}

class Walker {
 public:
  explicit Walker(InputRules rules) : rules_(std::move(rules)) {
    for (fs::path& output : rules_.outputs) output = resolved(output);
  }

  void add_argument(const fs::path& path) {
    std::error_code absent;
    if (path != "-" && fs::is_directory(path, absent))
      return walk({.path = path, .relative = {}, .location = resolved(path)});
    if (path == "-") return add({path, "stdin"});
    // A pipe cannot be read a second time.
    const bool clip = fs::is_regular_file(path, absent) && is_clip(path, picture_kind(path));
    add({path, path.filename(), clip ? Input::Kind::clip : Input::Kind::picture});
  }

  FoundInputs found;

 private:
  void add(Input input) {
    if (seen_.insert((current_folder_ / input.path).lexically_normal()).second)
      found.inputs.push_back(std::move(input));
  }

  void pass_over(const Input& entry, std::string reason) {
    found.passed_over.push_back({entry.path, Record::Status::passed_over, std::move(reason)});
  }

  bool is_clip(const fs::path& path, PictureKind kind) {
    if (!rules_.clips) return false;
    const bool animation = kind == PictureKind::animation && !rules_.animations_are_pages;
    if (kind != PictureKind::none && !animation) return false;
    const auto& [support, hand_over] = rules_.access;
    if (support == nullptr && hand_over) std::exchange(rules_.access.hand_over, {})();
    // The job that reads a broken clip can say what is wrong with it.
    return animation || has_video_name(path) || (support != nullptr && support->is_clip(path));
  }

  void add_file(Input file) try {
    const PictureKind kind = picture_kind(file.path);
    if (kind == PictureKind::unsupported && format_of_name(file.path) == nullptr)
      return pass_over(file, "it is a kind of picture that facesr does not read");
    // TypeScript shares its extension with MPEG transport streams.
    const bool promising = has_media_name(file.path) && file.path.extension() != ".ts";
    if (kind == PictureKind::none && !promising && is_text(file.path)) {
      std::error_code gone;
      return pass_over(file, fs::is_empty(file.path, gone) ? "it is empty" : "");
    }
    if (is_clip(file.path, kind)) {
      file.kind = Input::Kind::clip;
    } else if (kind == PictureKind::none && format_of_name(file.path) == nullptr) {
      return pass_over(file, !rules_.clips ? "it is not a picture"
                             : rules_.access.support != nullptr
                                 ? "it is neither a picture nor a clip"
                                 : "it is not a picture, and clips need facesr-video");
    }
    add(std::move(file));
  } catch (const Error& unreadable) {
    pass_over(file, unreadable.what());
  }

  void add_entry(const fs::directory_entry& entry, Input input) {
    std::error_code error;
    const bool hidden = entry.path().filename().native().starts_with('.');
    if (entry.is_directory(error)) {
      if (hidden) return pass_over(input, "it is a hidden folder");
      // It could lead in circles.
      if (entry.is_symlink(error)) return pass_over(input, "it is a link to a folder");
      if (std::ranges::contains(rules_.outputs, input.location))
        return pass_over(input, "results go there");
      return walk(input);
    }
    if (!entry.is_regular_file(error))
      return pass_over(input, error ? "it is a broken link" : "it is a device or a pipe");
    if (!hidden) return add_file(std::move(input));
    // macOS leaves a ._NAME of its own beside each file on a memory card.
    const bool notable =
        (has_media_name(entry) && !entry.path().filename().native().starts_with("._")) ||
        picture_kind(entry) != PictureKind::none;
    pass_over(input, notable ? "it is hidden" : "");
  }

  void walk(Input folder) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator next(folder.path, error); !error && next != fs::end(next);
         next.increment(error)) {
      entries.push_back(*next);
    }
    if (error) {
      folder.fault = "cannot list the folder: " + error.message();
      return add(std::move(folder));
    }
    // As numbers, so that frame2 comes before frame10.
    std::ranges::sort(entries, [](const fs::path& a, const fs::path& b) {
      return ::strverscmp(a.c_str(), b.c_str()) < 0;
    });
    for (const fs::directory_entry& entry : entries) {
      const fs::path name = entry.path().filename();
      add_entry(
          entry,
          {.path = entry, .relative = folder.relative / name, .location = folder.location / name});
    }
  }

  InputRules rules_;
  fs::path current_folder_ = fs::current_path();
  std::unordered_set<std::string> seen_;
};

}  // namespace

FoundInputs find_inputs(const std::vector<fs::path>& arguments, const InputRules& rules) {
  Walker walker(rules);
  for (const fs::path& argument : arguments) walker.add_argument(argument);
  return std::move(walker.found);
}

}  // namespace facesr
