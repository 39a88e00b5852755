#pragma once

#include <functional>

#include "base/workers.hpp"
#include "io/clip.hpp"

namespace facesr {

struct VideoOutput {
  /// Its extension picks the container.
  std::filesystem::path path;
  int scale = 4;
  bool lossless = false;
  bool overwrite = false;
  bool keep_metadata = false;
  /// Keeps the place of the true stamp, which is as long and is asked for only at the end.
  std::string provisional_stamp = {};
  std::function<std::string()> stamp = {};
  /// Whether to say that it holds synthesised texture.
  bool synthesised = false;
};

struct Transcoded {
  int frames = 0;
  /// As `Clip::damage`.
  std::string damage = {};
  std::vector<std::string> notes = {};
};

/// What jobs need from src/video, which only `facesr-video` links: FFmpeg is slow to load, and
/// Debian's build of it is under the GPL.
class VideoSupport {
 public:
  /// What is left to do for a frame. Several are enlarged at once, and then assembled in order.
  struct Steps {
    std::function<void()> enlarge;
    std::function<Image()> assemble;
  };
  /// Sees each frame in order, with how much of the video is read.
  using Plan = std::function<Steps(const Frame& frame, double fraction_read)>;

  virtual ~VideoSupport() = default;

  /// Whether FFmpeg finds moving pictures in a file, whatever its name. Stills, sound with a cover,
  /// text and playlists are no clips. It never throws.
  virtual bool is_clip(const std::filesystem::path& path) const = 0;
  /// The frames as stills: HDR and wide gamuts are converted to what an untagged picture shows.
  virtual std::unique_ptr<Clip> open(const std::filesystem::path& path,
                                     const ClipOptions& options) const = 0;
  /// Enlarges a video as `plan` says, keeping its timing, colours and sound.
  virtual Transcoded transcode(const std::filesystem::path& input, const ClipOptions& options,
                               const VideoOutput& output, const Plan& plan,
                               const Workers& workers) const = 0;
  /// The stamp that `transcode` left in a result; empty for any other file.
  virtual std::string read_stamp(const std::filesystem::path& path) const = 0;
  /// Whether a stamped result is as it was written, and came from an undamaged clip.
  virtual bool is_whole_result(const std::filesystem::path& path) const = 0;
};

}  // namespace facesr
