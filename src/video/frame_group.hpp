#pragma once

#include "video/demuxer.hpp"

namespace facesr {

/// The packets from one key frame up to the next, which can be counted and timed without decoding.
struct FrameGroup {
  struct Stamp {
    std::optional<Time> clock;
    Time duration;
  };

  std::deque<Demuxer::Read> reads;
  /// One for each frame, in the order in which they are shown.
  std::deque<Stamp> stamps;
  /// The key frame that follows. Without one, the group cannot be skipped.
  std::optional<Stamp> next_key;
};

FrameGroup read_frame_group(Demuxer& demuxer);

/// Tells which packets begin a frame that is shown. It must see them in order.
class FrameCounter {
 public:
  explicit FrameCounter(const Demuxer& demuxer) : demuxer_(demuxer) {}

  bool begins_frame(const AVPacket& packet);

 private:
  const Demuxer& demuxer_;
  bool awaits_second_field_ = false;
};

}  // namespace facesr
