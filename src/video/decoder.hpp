#pragma once

#include <map>
#include <vector>

#include "video/frame_group.hpp"

namespace facesr {

/// How a stored frame is turned upright: first transposed, then mirrored.
struct Orientation {
  bool transposed = false;
  bool mirrored = false;
  bool upside_down = false;

  bool operator==(const Orientation&) const = default;
};

struct DecodedFrame {
  av::FramePtr pixels;
  Orientation orientation;
  /// Of a stored pixel.
  AVRational aspect;
  int number;
  Time start;
  Time duration;
};

/// A packet of sound, subtitles or data, at its place on the timeline.
struct TimedPacket {
  av::Packet packet;
  Time start;
  Time duration;
};

/// Decodes a clip's frames, and puts them and the other streams' packets on one timeline.
class Decoder {
 public:
  /// Decoding begins at a key frame before `time`, or before the numbered frame if that is later.
  /// The frames before it are counted and timed, but not decoded.
  Decoder(const std::filesystem::path& path, Time time, int frame, bool keep_other_packets);

  std::optional<DecodedFrame> next();
  /// Reads on without decoding, until the other streams have got to `time`. No frames follow.
  void read_others_until(Time time);
  /// The other streams' packets whose times are known, for the caller to take.
  std::deque<TimedPacket>& others() { return others_; }

  const Demuxer& demuxer() const { return demuxer_; }
  const Timeline& timeline() const { return timeline_; }
  /// How many frames have been decoded or skipped.
  int count() const { return count_; }
  /// Where and how the clip first broke; empty while all is well.
  const std::string& damage() const { return damage_; }
  /// Whether frames before the first key frame were lost, as when a recording is cut from another.
  bool began_between_key_frames() const { return began_between_key_frames_; }
  /// What some frame so far has carried. Streams state most things once, or at key frames.
  std::span<const std::uint8_t> side_data(AVFrameSideDataType type) const;

 private:
  struct Waiting {
    av::Packet packet;
    Time arrival;
  };

  void skip_before(Time time, int frame);
  /// How many of the group's first frames cannot be decoded without those before it.
  int count_lost_frames(const FrameGroup& group);
  /// Moves the timeline past the group.
  void pass(FrameGroup group);
  /// Gives the group's key frame the codec's parameters, if they changed in one that was passed.
  void restate_parameters(FrameGroup& group) const;

  void feed();
  DecodedFrame accept(av::FramePtr frame);
  void remember_side_data(const AVFrame& frame);
  void hold(av::Packet packet);
  void release_others(bool all);
  void note_damage(std::string_view cause);

  Demuxer demuxer_;
  av::Codec codec_;
  Timeline timeline_;
  bool keep_others_;
  /// Packets that end before this are of no use.
  Time wanted_from_;
  std::deque<Waiting> waiting_;
  std::deque<TimedPacket> others_;
  std::map<AVFrameSideDataType, std::vector<std::uint8_t>> side_data_;
  std::vector<std::uint8_t> skipped_parameters_;

  int count_ = 0;
  /// Up to this count, frames may refer to others that were skipped, and their errors are no
  /// damage.
  int settled_at_ = 0;
  bool has_key_frame_ = false;
  bool began_between_key_frames_ = false;
  bool flushed_ = false;
  std::string damage_;
};

}  // namespace facesr
