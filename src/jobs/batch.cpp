#include "jobs/batch.hpp"

#include <sys/stat.h>

#include <mutex>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/sha256.hpp"
#include "image/geometry.hpp"
#include "io/picture_writer.hpp"
#include "jobs/earlier_results.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// The pixels that all the small pictures in progress may take together.
constexpr std::int64_t kSideBySideBytes = 96 << 20;

std::optional<std::pair<std::uint64_t, std::uint64_t>> identity_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

Batch::Batch(FileOptions options, JobShape shape, const Listener& listener)
    : options_(std::move(options)), shape_(std::move(shape)) {
  auto [inputs, passed_over] = find();
  inputs_ = std::move(inputs);
  std::vector<fs::path> read = shape_.also_read;
  for (const Input& input : inputs_) read.push_back(input.path);
  for (const fs::path& path : read) {
    if (const auto identity = identity_of(path)) identities_.insert(*identity);
  }
  const fs::path& first = options_.inputs[0];
  if (shape_.reads == JobShape::Reads::one_clip && !inputs_.empty() &&
      inputs_[0].kind == Input::Kind::picture) {
    inputs_ = {{first, own_name(first), Input::Kind::stills, {}, {}, std::move(inputs_)}};
  }

  names_ = ResultNames(options_, shape_, inputs_);
  if (!shape_.report.empty()) check_writable(shape_.report);
  if (listener) std::ranges::for_each(passed_over, listener);
  if (inputs_.empty()) {
    fail(ErrorCode::file, "{}: it holds no pictures{}{}", first.string(),
         shape_.reads == JobShape::Reads::pictures_and_clips ? " or clips" : "",
         passed_over.empty() ? "" : fmt::format(" ({} passed over)", passed_over.size()));
  }
}

FoundInputs Batch::find() const {
  std::error_code absent;
  InputRules rules{.clips = shape_.reads == JobShape::Reads::pictures_and_clips ||
                            (shape_.reads == JobShape::Reads::one_clip &&
                             !fs::is_directory(options_.inputs[0], absent)),
                   .animations_are_pages = options_.page.has_value(),
                   .access = options_.clip_access};
  for (const fs::path& folder : {options_.output, shape_.numbered}) {
    if (!folder.empty()) rules.outputs.push_back(folder);
  }
  FoundInputs found = find_inputs(options_.inputs, rules);
  pass_over_earlier_results(found, options_, shape_);
  return found;
}

const VideoSupport& Batch::video() const {
  if (options_.clip_access.support == nullptr) {
    fail(ErrorCode::bad_picture,
         "video needs facesr-video: install it, or build with FFmpeg's libraries installed");
  }
  return *options_.clip_access.support;
}

PrivateFolders Batch::private_folders() const {
  std::vector<fs::path> typed = options_.inputs;
  typed.insert(typed.end(), {options_.output, shape_.numbered, shape_.report});
  return PrivateFolders(typed);
}

void Batch::check_writable(const fs::path& path, bool may_replace) const {
  const auto identity = identity_of(path);
  if (identity && identities_.contains(*identity)) {
    fail(ErrorCode::file, "the result would replace the input {}; choose another output",
         path.string());
  }
  check_creatable(path);
  check_vacant(path, may_replace);
}

void Batch::run(const std::function<void(Item&)>& job, int growth, const Workers& workers,
                const Listener& listener) const {
  const bool alone = inputs_.size() == 1;
  const Workers inner = alone ? workers : workers.reporting_to({});
  std::mutex mutex;
  std::vector<int> deferred;
  double done = 0;

  const auto is_large = [&](Item& item) {
    if (!item.is_picture()) return true;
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
      item.record.status = Record::Status::failed;
      item.record.error = describe(error);
      // A lone still is named as its clip is, and once is enough.
      const std::string name = item.input().path.string() + ": ";
      if (item.record.error.starts_with(name)) item.record.error.erase(0, name.size());
    }
    const std::lock_guard lock(mutex);
    listener(item.record);
    if (!alone) workers.report("files", ++done / static_cast<double>(inputs_.size()));
  };

  workers.for_each(inputs_.size(), [&](int index) { process(index, !alone); });
  std::ranges::sort(deferred);
  for (const int index : deferred) process(index, false);
}

Batch::Item::Item(const Batch& batch, int index, const Workers& workers)
    : index(index),
      workers(workers),
      record{.input = batch.inputs_[index].path, .faces = Json::array()},
      batch_(batch) {}

PictureReader& Batch::Item::picture() {
  if (!picture_)
    picture_.emplace(is_picture() ? input().path : input().stills.at(0).path, batch_.options_.page);
  return *picture_;
}

std::string Batch::Item::hash_of_input() {
  if (!batch_.options_.input_sha256.empty()) return batch_.options_.input_sha256;
  if (is_picture()) return picture().sha256();
  if (input().kind == Input::Kind::clip)
    return sha256_of_file(input().path, stop_hashing_.get_token());
  std::string hashes;
  for (const Input& still : input().stills) {
    if (!still.fault.empty()) fail(ErrorCode::file, "{}: {}", still.path.string(), still.fault);
    hashes += naming(still.path.string(), [&] { return sha256_of_file(still.path); });
  }
  return input().stills.size() == 1 ? hashes : sha256(hashes);
}

void Batch::Item::set_stamp(const Json& recipe) {
  const FileOptions& options = batch_.options_;
  recipe_ = to_line({recipe, options.page.value_or(0), options.keep_metadata});
  if (input_sha256_.valid()) return;
  const bool clip = input().kind == Input::Kind::clip;
  if (clip) stop_hashing_ = {};
  input_sha256_ =
      std::async(clip && workers.threads() > 1 ? std::launch::async : std::launch::deferred,
                 [this] { return hash_of_input(); });
  if (!clip) stamp();
}

Stamp Batch::Item::stamp() {
  record.details["input_sha256"] = input_sha256_.get();
  return {batch_.shape_.command, input_sha256_.get(), recipe_};
}

bool Batch::Item::has_stamp(const fs::path& path) {
  const Stamp found = Stamp::of_file(path, batch_.options_.clip_access.support);
  return !found.text().empty() && found == stamp();
}

bool Batch::Item::is_done(const fs::path& path) {
  return !batch_.options_.overwrite && has_stamp(path) &&
         is_whole_result(path, batch_.options_.clip_access.support);
}

bool Batch::Item::may_replace(const fs::path& path) {
  return batch_.options_.overwrite || has_stamp(path);
}

bool Batch::Item::needs_writing(const fs::path& path) {
  if (path == "-") return true;
  // Asked first, since another run may finish this very result at any moment.
  std::error_code absent;
  const bool taken = fs::exists(fs::symlink_status(path, absent));
  if (taken && is_done(path)) return false;
  // A file that holds no stamp is judged by its bytes, once they are made.
  const bool stampless =
      batch_.names_.main_result_is_clip(index) ? has_stream_name(path) : !batch_.format().metadata;
  batch_.check_writable(path, !taken || stampless || may_replace(path));
  return true;
}

void Batch::Item::write(const ImageView& image, double zoom, const fs::path& path) {
  const Metadata source = input().kind == Input::Kind::clip ? Metadata() : picture().metadata();
  Metadata metadata =
      metadata_for_result(source, stamp().text(), zoom, batch_.options_.keep_metadata);
  if (batch_.shape_.synthesises) {
    metadata.xmp = marked_as_synthesised(metadata.xmp);
    if (!batch_.format().metadata) record.note(kUnmarkedSynthesis);
  }
  record.note(write_picture(image, metadata, batch_.format(), path, may_replace(path), workers));
  record.status = Record::Status::ok;
}

Json json_of(const ClipOptions& options) {
  Json json = Json::object();
  if (const auto& crop = options.crop) json["crop"] = {crop->x, crop->y, crop->width, crop->height};
  if (options.start > 0) json["start"] = options.start;
  if (options.end) json["end"] = *options.end;
  if (options.deinterlace) json["deinterlace"] = true;
  return json;
}

}  // namespace facesr
