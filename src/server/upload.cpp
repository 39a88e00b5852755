#include "server/upload.hpp"

#include <utility>

#include "base/files.hpp"
#include "base/sha256.hpp"
#include "io/glib_string.hpp"
#include "io/picture_kind.hpp"
#include "io/picture_reader.hpp"
#include "server/refusal.hpp"

namespace facesr::server {
namespace {

/// About what two 4K screens hold. A larger result is slow to make, and gains nothing by it.
constexpr std::int64_t kMostSuitablePixels = std::int64_t{4096} * 4096;
/// Decoding this many frames takes about as long as a seek.
constexpr int kFramesWorthReading = 30;

/// The last part of a path, as valid UTF-8 that could be a file's name.
std::string label_from(std::string_view name) {
  constexpr std::size_t kLongestName = 255;
  name = name.substr(name.find_last_of("/\\") + 1);
  require(name.size() <= kLongestName, "a name may have {} bytes, but this has {}", kLongestName,
          name.size());
  if (name.find_first_not_of('.') == std::string_view::npos) return "picture";
  return take_string(g_utf8_make_valid(name.data(), std::ssize(name)));
}

/// FFmpeg knows some raw streams only by their extension.
std::string stored_name(const std::string& label) {
  const std::string extension = std::filesystem::path(label).extension();
  const bool plain =
      extension.size() > 1 && extension.size() < 8 &&
      std::all_of(
          extension.begin() + 1, extension.end(), [](char c) { return g_ascii_isalnum(c); });
  return plain ? "upload" + extension : "upload";
}

}  // namespace

Preview view_of(const ImageView& image, const Viewport& viewport, std::string_view profile) {
  const Rect area = viewport.area.value_or(whole(image.size()));
  require(area.width <= image.width() - area.x && area.height <= image.height() - area.y,
          "the area {},{},{},{} reaches outside the {}x{} picture", area.x, area.y, area.width,
          area.height, image.width(), image.height());
  return preview_of(image.crop(area), {.longest_side = viewport.longest_side, .profile = profile});
}

std::string with_name_for(const std::string& path, const std::string& name, std::string message) {
  for (std::size_t at = 0; (at = message.find(path, at)) != std::string::npos; at += name.size())
    message.replace(at, path.size(), name);
  return message;
}

Upload::Upload(Storage& storage, std::string_view name, std::optional<int> page,
               const Source& source)
    : storage_(storage),
      shelf_(storage),
      name_(label_from(name)),
      path_(shelf_.path() / stored_name(name_)),
      page_(page) {
  AtomicFile file(path_);
  // The parts are a few kilobytes, too few for a write each.
  constexpr std::size_t kBlock = 1 << 20;
  std::string block;
  Sha256 digest;
  const auto flush = [&] {
    shelf_.reserve(std::ssize(block));
    write_all(file.descriptor(), block);
    digest.add(block);
    block.clear();
  };
  source([&](std::string_view bytes) {
    if (block.append(bytes).size() >= kBlock) flush();
  });
  flush();
  file.commit(false);
  sha256_ = digest.finish();
}

void Upload::open(const VideoSupport* video) try {
  video_ = video;
  const InputRules rules{
      .clips = true, .animations_are_pages = page_.has_value(), .access = {video}};
  const bool clip = find_inputs({path_}, rules).inputs[0].kind == Input::Kind::clip;
  if (video == nullptr &&
      (clip || (picture_kind(path_) == PictureKind::none && format_of_name(path_) == nullptr))) {
    fail(ErrorCode::bad_picture, "{}clips need facesr-video: install it, and start facesr again",
         clip ? "" : "it is not a picture, and ");
  }
  if (clip) {
    const std::unique_ptr<Clip> frames = video->open(path_, {});
    size_ = frames->next().value().image.size();
    expected_frames_ = frames->expected_frames();
    return;
  }
  PictureReader reader(path_, page_);
  size_ = reader.size();
  bytes_per_pixel_ = reader.bytes_per_pixel();
  profile_ = reader.metadata().icc;
  picture_.emplace(storage_, size_, bytes_per_pixel_);
  picture_->keep(reader.decode());
  picture_->put_away();
} catch (const Error& error) {
  throw Error(error.code(), in_own_name(error.what()));
}

int Upload::suitable_scale() const {
  // Every frame of a clip must be made, and few players take more than 4K.
  const std::int64_t most = is_clip() ? std::int64_t{3840} * 2160 : kMostSuitablePixels;
  int scale = 4;
  while (scale > 1 && pixel_count(size_ * scale) > most) scale /= 2;
  return scale;
}

Json Upload::describe() const {
  Json json{{"name", name_},
            {"kind", is_clip() ? "clip" : "picture"},
            {"width", size_.width},
            {"height", size_.height},
            {"scale", suitable_scale()}};
  if (is_clip()) json["frames"] = expected_frames_ > 0 ? Json(expected_frames_) : Json();
  return json;
}

FileOptions Upload::file_options(const std::filesystem::path& output) const {
  return {.inputs = {path_},
          .output = output,
          .page = page_,
          .clip_access = {video_},
          .input_sha256 = sha256_};
}

std::string Upload::in_own_name(std::string message) const {
  return storage_.without_paths(with_name_for(path_, name_, std::move(message)));
}

Frame FrameReader::read(const std::shared_ptr<const Upload>& clip, int number, bool deinterlace) {
  std::unique_lock lock(mutex_);
  std::optional<Place> place = std::exchange(place_, std::nullopt);
  lock.unlock();
  if (!place || place->upload.lock() != clip || place->deinterlace != deinterlace ||
      number < place->next || number > place->next + kFramesWorthReading) {
    const FileOptions file = clip->file_options({});
    place = {clip, deinterlace,
             file.clip_access.support->open(file.inputs[0], {.deinterlace = deinterlace}), 0};
    place->clip->skip_to(number);
  }
  std::optional<Frame> frame;
  while (!frame || frame->number < number) {
    std::optional<Frame> next = place->clip->next();
    // Seeking finds the last frame, if the reader was past it already.
    if (!next && !frame && place->next > 0) return read(clip, number, deinterlace);
    if (!next) break;
    frame = std::move(next);
  }
  place->next = frame.value().number + 1;
  lock.lock();
  place_ = std::move(place);
  return std::move(*frame);
}

void FrameReader::forget(const Upload& clip) {
  const std::lock_guard lock(mutex_);
  if (place_ && place_->upload.lock().get() == &clip) place_.reset();
}

}  // namespace facesr::server
