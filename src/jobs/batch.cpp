#include "jobs/batch.hpp"

#include <sys/stat.h>

#include <mutex>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/sha256.hpp"
#include "image/geometry.hpp"
#include "io/picture_writer.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// The pixels that all the small pictures in progress may take together.
constexpr std::int64_t kSideBySideBytes = 96 << 20;

std::optional<std::pair<std::uint64_t, std::uint64_t>> identity_of(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

Batch::Batch(FileOptions options, std::optional<std::string> suffix, InputRules rules)
    : options_(std::move(options)), suffix_(suffix.value_or("")) {
  const fs::path& output = options_.output;
  std::error_code absent;
  const bool single = options_.inputs.size() == 1 && !fs::is_directory(options_.inputs[0], absent);
  const Format* named = format_of_name(output);
  output_is_file_ =
      output == "-" || (single && named != nullptr && !fs::is_directory(output, absent));
  require(single || output != "-",
          "standard output takes one result, but there are several inputs");
  require(output_is_file_ || output.empty() || !fs::exists(output, absent) ||
              fs::is_directory(output, absent),
          "{} is a file, but the results need a folder", output.string());

  const std::string& wanted = options_.format;
  format_ = !wanted.empty()                       ? &format_named(wanted)
            : output_is_file_ && named != nullptr ? named
                                                  : &format_named("png");
  require(!output_is_file_ || named == nullptr || named == format_,
          "the format is {}, but {} names {}", format_->name, output.string(),
          named != nullptr ? named->name : "");
  extension_ = wanted.empty() ? ".png" : wanted.starts_with('.') ? wanted : "." + wanted;

  if (suffix) rules.outputs.push_back(output.empty() ? "." : output);
  inputs_ = find_inputs(options_.inputs, rules);
  if (inputs_.empty())
    fail(ErrorCode::file, "{}: it holds no pictures", options_.inputs[0].string());
  stems_ = distinct_stems(inputs_);
  for (const Input& input : inputs_) {
    if (const auto identity = identity_of(input.path)) identities_.insert(*identity);
  }
}

void Batch::check_writable(const fs::path& path) const {
  const auto identity = identity_of(path);
  if (identity && identities_.contains(*identity)) {
    fail(ErrorCode::file, "the result would replace the input {}; choose another output",
         path.string());
  }
  check_vacant(path, options_.overwrite);
}

fs::path Batch::Item::output() const {
  const fs::path& given = batch_.options_.output;
  if (batch_.output_is_file_) return given;
  return (given / batch_.stems_[index]) +=
         (given.empty() ? batch_.suffix_ : "") + batch_.extension_;
}

fs::path Batch::Item::numbered(const fs::path& folder, int number) const {
  return (folder / batch_.stems_[index]) += fmt::format("_{:02}{}", number, batch_.extension_);
}

void Batch::Item::stamp(const Json& recipe) {
  const std::string input = picture.sha256();
  record["input_sha256"] = input;
  const FileOptions& options = batch_.options_;
  stamp_ = sha256(to_line({input, recipe, options.page.value_or(0), options.keep_metadata}));
}

bool Batch::Item::needs_writing(const fs::path& path) const {
  if (path == "-") return true;
  if (!batch_.options_.overwrite && read_stamp(path) == stamp_) return false;
  batch_.check_writable(path);
  return true;
}

void Batch::Item::write(const ImageView& image, double zoom, const fs::path& path) {
  const FileOptions& options = batch_.options_;
  const Format* named = format_of_name(path);
  const Metadata metadata =
      metadata_for_result(picture.metadata(), stamp_, zoom, options.keep_metadata);
  for (const std::string& note :
       write_picture(image, metadata, named != nullptr ? *named : batch_.format(), path,
                     options.overwrite, workers)) {
    Json& notes = record["notes"];
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
  }
  record["status"] = "ok";
}

void Batch::run(const std::function<void(Item&)>& job, int growth, const Workers& workers,
                const Listener& listener) const {
  const bool alone = inputs_.size() == 1;
  const Workers inner = alone ? workers : workers.reporting_to({});
  std::mutex mutex;
  std::vector<int> large;
  double done = 0;

  const auto process = [&](int index, bool defer_large) {
    const Input& input = inputs_[index];
    Json record{{"input", input.path.string()},
                {"output", nullptr},
                {"status", "ok"},
                {"faces", Json::array()}};
    try {
      if (!input.fault.empty()) fail(ErrorCode::file, "{}", input.fault);
      PictureReader picture(input.path, options_.page);
      const std::int64_t bytes = pixel_count(picture.size()) * picture.bytes_per_pixel() * growth;
      std::error_code unreadable;
      if (defer_large && bytes > kSideBySideBytes / workers.threads() &&
          fs::is_regular_file(input.path, unreadable)) {
        const std::lock_guard lock(mutex);
        return large.push_back(index);
      }
      Item item{index, picture, record, inner, *this};
      job(item);
    } catch (const std::exception& error) {
      const auto* ours = dynamic_cast<const Error*>(&error);
      if (ours != nullptr && ours->code() == ErrorCode::cancelled) throw;
      record.update({{"output", nullptr}, {"status", "failed"}, {"error", describe(error)}});
    }
    const std::lock_guard lock(mutex);
    listener(record);
    if (!alone) workers.report("pictures", ++done / static_cast<double>(inputs_.size()));
  };

  workers.for_each(inputs_.size(), [&](int index) { process(index, !alone); });
  std::ranges::sort(large);
  for (const int index : large) process(index, false);
}

}  // namespace facesr
