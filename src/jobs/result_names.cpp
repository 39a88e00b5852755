#include "jobs/result_names.hpp"

#include <glib.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/files.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// Numbers are padded to this many digits.
constexpr std::size_t kNumberDigits = 2;

[[noreturn]] void fail_shared_name(const fs::path& name, std::string_view one,
                                   std::string_view other) {
  fail(ErrorCode::invalid_argument, "{} would be both {} and {}; send one of them elsewhere",
       name.string(), one, other);
}

/// Resolves the folders of many files, each folder once. A link in a file's own place is replaced
/// rather than followed, so it stays as it is.
class Places {
 public:
  std::string of(const fs::path& file) {
    const auto [folder, is_new] = folders_.try_emplace(file.parent_path());
    if (is_new) folder->second = resolved(folder->first);
    return folder->second / file.filename();
  }

  const std::unordered_map<std::string, fs::path>& folders() const { return folders_; }

 private:
  std::unordered_map<std::string, fs::path> folders_;
};

}  // namespace

bool can_hold_a_clip(const fs::path& path) {
  return has_video_name(path) || format_of_name(path) == &format_named("gif");
}

fs::path stem_at(const Input& input, int level) {
  if (level == 0) return input.relative.parent_path() / input.relative.stem();
  if (level == 1) return input.relative;
  const fs::path full = fs::absolute(input.path).lexically_normal().relative_path();
  const std::vector<fs::path> parts(full.begin(), full.end());
  const auto wanted = std::distance(input.relative.begin(), input.relative.end()) + level - 1;
  fs::path stem;
  for (auto part = parts.end() - std::min(wanted, std::ssize(parts)); part != parts.end(); ++part)
    stem /= *part;
  return stem;
}

std::vector<fs::path> distinct_stems(const std::vector<Input>& inputs) {
  std::vector<fs::path> stems(inputs.size());
  std::vector<int> levels(inputs.size());
  // Whole paths differ, so this ends.
  for (bool shared = true; shared;) {
    std::unordered_map<std::string, int> users;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      ++users[stems[i] = stem_at(inputs[i], levels[i])];
    shared = false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (users[stems[i]] > 1) shared = ++levels[i] > 0;
    }
  }
  return stems;
}

std::optional<std::string_view> without_number(std::string_view numbered) {
  const std::size_t mark = numbered.find_last_not_of("0123456789");
  if (mark == numbered.npos || numbered[mark] != '_' || numbered.size() - mark <= kNumberDigits)
    return std::nullopt;
  return numbered.substr(0, mark);
}

bool output_is_file(const FileOptions& options, JobShape::Reads reads) {
  const fs::path& output = options.output;
  std::error_code absent;
  const bool single = reads == JobShape::Reads::one_clip ||
                      (options.inputs.size() == 1 && !fs::is_directory(options.inputs[0], absent));
  require(single || output != "-",
          "standard output takes one result, but there are several inputs");
  const bool named = format_of_name(output) != nullptr || has_video_name(output);
  return output == "-" || (single && named && !fs::is_directory(output, absent));
}

ResultNames::ResultNames(const FileOptions& options, const JobShape& shape,
                         const std::vector<Input>& inputs)
    : shape_(shape),
      output_(options.output),
      output_is_file_(shape.main_result && output_is_file(options, shape.reads)) {
  require(shape.numbered != "-",
          "standard output takes one result, but there may be several faces");
  for (const fs::path& folder : {output_is_file_ ? fs::path() : output_, shape.numbered}) {
    std::error_code absent;
    require(!fs::exists(folder, absent) || fs::is_directory(folder, absent),
            "{} is a file, but the results need a folder", folder.string());
  }
  choose_extensions(options.format);
  if (!shape.main_result && shape.numbered.empty()) return;
  stems_ = distinct_stems(inputs);
  for (const Input& input : inputs) {
    moving_.push_back(input.kind == Input::Kind::clip &&
                      shape.reads == JobShape::Reads::pictures_and_clips);
  }
  check_distinct(inputs);
}

void ResultNames::choose_extensions(const std::string& format) {
  const auto adopt = [this](const fs::path& like) {
    if (can_hold_a_clip(like)) video_extension_ = like.extension();
    if (!has_video_name(like)) extension_ = like.extension();
  };
  const fs::path asked = fmt::format("result{}{}", format.starts_with('.') ? "" : ".", format);
  if (!format.empty()) {
    if (shape_.reads != JobShape::Reads::pictures_and_clips || !has_video_name(asked))
      format_named(format);
    adopt(asked);
  }
  if (!output_is_file_ || output_ == "-") return;
  adopt(output_);
  const bool agree = has_video_name(output_) ? g_ascii_strcasecmp(asked.extension().c_str(),
                                                                  output_.extension().c_str()) == 0
                                             : format_of_name(asked) == format_of_name(output_);
  require(format.empty() || agree, "the format is {}, but {} names another", format,
          output_.string());
}

fs::path ResultNames::main_path(int input) const {
  if (output_is_file_) return output_;
  return (output_ / stems_[input]) +=
         (output_.empty() ? shape_.suffix : "") + (moving_[input] ? video_extension_ : extension_);
}

fs::path ResultNames::main_result(int input) const {
  fs::path path = main_path(input);
  require(moving_[input] || !has_video_name(path), "it is a picture, but {} names a video",
          path.string());
  require(!moving_[input] || can_hold_a_clip(path),
          "it is a video, but {} does not name one; `facesr fuse` makes a picture of a video",
          path.string());
  return path;
}

fs::path ResultNames::numbered(int input, int number) const {
  fs::path path = shape_.numbered / stems_[input];
  path += fmt::format("_{:0{}}{}", number, kNumberDigits, extension_);
  if (const auto other = planned_.find(Places().of(path)); other != planned_.end())
    fail_shared_name(path, "one of its faces", other->second);
  return path;
}

void ResultNames::check_distinct(const std::vector<Input>& inputs) {
  Places places;
  std::unordered_map<std::string, fs::path> numbered_stems;
  for (int i = 0; !shape_.numbered.empty() && i < std::ssize(inputs); ++i)
    numbered_stems[places.of(shape_.numbered / stems_[i])] = inputs[i].path;

  const auto plan = [&](const fs::path& path, const std::string& content) {
    const auto [entry, is_new] = planned_.try_emplace(places.of(path), content);
    if (!is_new) fail_shared_name(path, entry->second, content);
    if (path.extension() != extension_) return;
    const std::string name = fs::path(entry->first).replace_extension();
    const std::optional<std::string_view> stem = without_number(name);
    // IMG_2019 beside IMG is no reason to refuse. `numbered` stops a crowd that counts so far.
    if (!stem || name.size() != stem->size() + 1 + kNumberDigits) return;
    if (const auto owner = numbered_stems.find(std::string(*stem)); owner != numbered_stems.end())
      fail_shared_name(path, content, "a face from " + owner->second.string());
  };
  for (int i = 0; shape_.main_result && output_ != "-" && i < std::ssize(inputs); ++i) {
    if (inputs[i].fault.empty()) plan(main_path(i), "the result of " + inputs[i].path.string());
  }
  if (!shape_.report.empty()) plan(shape_.report, "the report");

  for (const auto& [typed, place] : places.folders()) {
    for (fs::path folder = place; folder.has_relative_path(); folder = folder.parent_path()) {
      if (const auto file = planned_.find(folder); file != planned_.end())
        fail_shared_name(folder.filename(), file->second, "a folder for results");
    }
  }
}

}  // namespace facesr
