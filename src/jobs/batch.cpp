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

bool names_gif(const fs::path& path) { return format_of_name(path) == &format_named("gif"); }

}  // namespace

Batch::Batch(FileOptions options, const std::optional<std::string>& suffix, InputRules rules)
    : options_(std::move(options)), suffix_(suffix.value_or("")) {
  if (suffix) {
    choose_extensions();
    rules.outputs.push_back(options_.output.empty() ? "." : options_.output);
  }
  rules.video_support = options_.video_support;
  inputs_ = find_inputs(options_.inputs, rules);
  if (inputs_.empty())
    fail(ErrorCode::file, "{}: it holds no pictures", options_.inputs[0].string());
  stems_ = distinct_stems(inputs_);
  for (Input& input : inputs_) {
    if (options_.page && names_gif(input.path)) input.video = false;
    if (const auto identity = identity_of(input.path)) identities_.insert(*identity);
  }
}

void Batch::choose_extensions() {
  const fs::path& output = options_.output;
  std::error_code absent;
  const bool single = options_.inputs.size() == 1 && !fs::is_directory(options_.inputs[0], absent);
  const bool named = format_of_name(output) != nullptr || has_video_name(output);
  output_is_file_ = output == "-" || (single && named && !fs::is_directory(output, absent));
  require(single || output != "-",
          "standard output takes one result, but there are several inputs");
  require(output_is_file_ || !fs::exists(output, absent) || fs::is_directory(output, absent),
          "{} is a file, but the results need a folder", output.string());

  const auto adopt = [this](const std::string& extension) {
    const fs::path like = "result" + extension;
    if (has_video_name(like) || names_gif(like)) video_extension_ = extension;
    if (!has_video_name(like)) extension_ = extension;
    return &format();
  };
  const std::string& wanted = options_.format;
  const Format* asked =
      wanted.empty() ? nullptr : adopt(wanted.starts_with('.') ? wanted : "." + wanted);
  if (output_is_file_ && named) {
    const Format* implied = adopt(output.extension());
    require(asked == nullptr || asked == implied, "the format is {}, but {} names another", wanted,
            output.string());
  }
}

const VideoSupport& Batch::video() const {
  if (options_.video_support == nullptr) {
    fail(ErrorCode::bad_picture,
         "video needs facesr-video: install it, or build with FFmpeg's libraries installed");
  }
  return *options_.video_support;
}

void Batch::check_writable(const fs::path& path) const {
  const auto identity = identity_of(path);
  if (identity && identities_.contains(*identity)) {
    fail(ErrorCode::file, "the result would replace the input {}; choose another output",
         path.string());
  }
  check_vacant(path, options_.overwrite);
}

bool Batch::needs_writing(const fs::path& path, const std::string& stamp) const {
  if (path == "-") return true;
  if (!options_.overwrite && stamp_of(path, options_.video_support) == stamp) return false;
  check_writable(path);
  return true;
}

Batch::Item::Item(const Batch& batch, int index, const Workers& workers)
    : index(index),
      workers(workers),
      record{{"input", batch.inputs_[index].path.string()},
             {"output", nullptr},
             {"status", "ok"},
             {"faces", Json::array()}},
      batch_(batch) {}

PictureReader& Batch::Item::picture() {
  if (!picture_) picture_.emplace(input().path, batch_.options_.page);
  return *picture_;
}

fs::path Batch::Item::output() const {
  const fs::path& given = batch_.options_.output;
  if (!batch_.output_is_file_) {
    return (given / batch_.stems_[index]) +=
           (given.empty() ? batch_.suffix_ : "") +
           (input().video ? batch_.video_extension_ : batch_.extension_);
  }
  require(input().video || !has_video_name(given), "it is a picture, but {} names a video",
          given.string());
  require(!input().video || has_video_name(given) || names_gif(given),
          "it is a video, but {} does not name one; `facesr fuse` makes a picture of a video",
          given.string());
  return given;
}

fs::path Batch::Item::numbered(const fs::path& folder, int number) const {
  return (folder / batch_.stems_[index]) += fmt::format("_{:02}{}", number, batch_.extension_);
}

const std::string& Batch::Item::stamp(const Json& recipe) {
  const std::string hash = input().video ? sha256_of_file(input().path) : picture().sha256();
  record["input_sha256"] = hash;
  const FileOptions& options = batch_.options_;
  return stamp_ = sha256(to_line({hash, recipe, options.page.value_or(0), options.keep_metadata}));
}

void Batch::Item::write(const ImageView& image, double zoom, const fs::path& path) {
  const FileOptions& options = batch_.options_;
  const Metadata metadata =
      metadata_for_result(picture().metadata(), stamp_, zoom, options.keep_metadata);
  add_notes(record,
            write_picture(image, metadata, batch_.format(), path, options.overwrite, workers));
  record["status"] = "ok";
}

void Batch::run(const std::function<void(Item&)>& job, int growth, const Workers& workers,
                const Listener& listener) const {
  const bool alone = inputs_.size() == 1;
  const Workers inner = alone ? workers : workers.reporting_to({});
  std::mutex mutex;
  std::vector<int> deferred;
  double done = 0;

  const auto is_large = [&](Item& item) {
    if (item.input().video) return true;
    std::error_code unreadable;
    // A pipe cannot be opened a second time.
    return fs::is_regular_file(item.input().path, unreadable) &&
           pixel_count(item.picture().size()) * item.picture().bytes_per_pixel() * growth >
               kSideBySideBytes / workers.threads();
  };
  const auto process = [&](int index, bool defer_large) {
    Item item(*this, index, inner);
    try {
      if (!item.input().fault.empty()) fail(ErrorCode::file, "{}", item.input().fault);
      if (defer_large && is_large(item)) {
        const std::lock_guard lock(mutex);
        return deferred.push_back(index);
      }
      job(item);
    } catch (const std::exception& error) {
      item.record.update({{"status", "failed"}, {"error", describe(error)}});
    }
    const std::lock_guard lock(mutex);
    listener(item.record);
    if (!alone) workers.report("files", ++done / static_cast<double>(inputs_.size()));
  };

  workers.for_each(inputs_.size(), [&](int index) { process(index, !alone); });
  std::ranges::sort(deferred);
  for (const int index : deferred) process(index, false);
}

void add_notes(Json& record, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    Json& known = record["notes"];
    if (std::find(known.begin(), known.end(), note) == known.end()) known.push_back(note);
  }
}

}  // namespace facesr
