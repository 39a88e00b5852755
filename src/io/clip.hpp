#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "facesr/error.hpp"
#include "facesr/image.hpp"

namespace facesr {

/// Which part of a clip to read, and how.
struct ClipOptions {
  /// Seconds from the start of the clip. The frames that begin in [start, end) are read.
  double start = 0;
  std::optional<double> end = std::nullopt;
  /// Deinterlace frames that are flagged progressive too.
  bool deinterlace = false;
  /// In the upright frame.
  std::optional<Rect> crop = std::nullopt;
  /// The size that frames are fitted into, if not the first one's.
  std::optional<Size> canvas = std::nullopt;
};

/// Thrown when a clip's frames outgrow the first. With `canvas`, none would lose pixels or shape.
class FramesGrow : public Error {
 public:
  FramesGrow(const std::string& message, Size canvas)
      : Error(ErrorCode::bad_picture, message), canvas(canvas) {}

  Size canvas;
};

struct Frame {
  /// Upright, in grey or RGB.
  Image image;
  /// From the start of the clip.
  double seconds = 0;
  /// Counted from the clip's first frame, whichever part is read.
  int number = 0;
};

/// Frames in order of time, all of one size: a video, or a folder of stills.
class Clip {
 public:
  virtual ~Clip() = default;

  /// Nothing after the last frame that can be read.
  virtual std::optional<Frame> next() = 0;
  /// Before the first `next`: the frames before this one are not needed, and may be passed over.
  virtual void skip_to(int /*frame*/) {}
  /// How much has been read, from 0 to 1.
  virtual double fraction_read() const = 0;
  /// About how many frames the whole clip has; 0 if only reading them all would tell.
  virtual int expected_frames() const { return 0; }
  /// Where and how the clip first broke; empty while all is well.
  virtual std::string damage() const { return {}; }
  /// What was changed or lost in reading it so far.
  virtual std::vector<std::string> notes() const { return {}; }
  /// A pixel's width over its height.
  virtual double pixel_aspect() const { return 1; }
};

/// Whether the extension, in any case, is that of a video container that facesr writes.
bool has_video_name(const std::filesystem::path& path);
/// Whether it is that of a transport stream or a raw stream, which have no room for tags.
bool has_stream_name(const std::filesystem::path& path);

}  // namespace facesr
