#pragma once

#include "video/decoder.hpp"

namespace facesr {

/// Carries a stream other than the video into a result.
class Track {
 public:
  virtual ~Track() = default;

  virtual void write(TimedPacket timed) = 0;
  virtual void finish() {}

  AVStream& stream() const { return *stream_; }
  /// How many packets were too damaged to carry over.
  int damaged() const { return damaged_; }

 protected:
  explicit Track(AVFormatContext& container) : container_(container) {}

  AVFormatContext& container_;
  AVStream* stream_ = nullptr;
  int damaged_ = 0;
};

/// Cuts off what a subtitle shows before the result starts. False if nothing is left.
bool start_at_zero(TimedPacket& timed);

/// Whether a container of this format can hold the stream as it is.
bool can_hold(const AVOutputFormat& format, const AVStream& stream);

std::unique_ptr<Track> copy_track(const AVStream& source, AVFormatContext& container);

/// Encodes sound again, in a codec that suits the container. Null if FFmpeg cannot decode it.
std::unique_ptr<Track> encode_sound(const AVStream& source, AVFormatContext& container,
                                    bool lossless);

/// The names of the muxers that write MP4 and its relatives.
inline constexpr const char* kMp4Family = "mp4,mov";

}  // namespace facesr
