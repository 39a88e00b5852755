#pragma once

#include <deque>

#include "video/input.hpp"

namespace facesr {

/// Reads a clip's packets in the order of the file, and tells where the file is broken.
class Demuxer {
 public:
  struct Read {
    /// Null at the end.
    av::Packet packet;
    /// What went wrong on the way to it, if anything.
    std::string fault = {};
  };

  explicit Demuxer(const std::filesystem::path& path);

  Read read();
  /// `reads` will be read again, before any others.
  void put_back(std::deque<Read> reads);
  /// Moves to a key frame that is safely before the clock's reading or before the numbered frame,
  /// and returns how many frames precede it. Does nothing unless the file has an index of them all.
  std::optional<int> seek(Time clock, int frame);

  const AVFormatContext& container() const { return *input_; }
  const AVStream& video() const { return video_; }
  bool is_video(const AVPacket& packet) const { return packet.stream_index == video_.index; }
  bool is_key_frame(const AVPacket& packet) const {
    return is_video(packet) && (packet.flags & AV_PKT_FLAG_KEY) != 0;
  }
  /// False if the container says only when frames are decoded, as AVI does. It is known once a key
  /// frame has been read.
  bool stamps_showing() const { return stamps_showing_.value_or(true); }
  /// A rate at which every frame has a tick of its own.
  AVRational frame_rate() const { return frame_rate_; }
  /// How long a frame is shown, given the ticks that the file declares for it.
  Time frame_duration(std::int64_t declared = 0) const;
  /// Of a pixel, as the container or else the frame has it.
  AVRational aspect_of(AVFrame& frame) const;
  /// When a packet is to be shown, or failing that decoded, by the file's clock.
  std::optional<Time> clock_of(const AVPacket& packet) const;
  /// A timeline that suits the container's clock.
  Timeline make_timeline() const;

 private:
  /// Why the file seems cut short, once its packets have ended; empty if it does not.
  std::string shortfall() const;
  bool has_gif_trailer() const;

  av::Input input_;
  AVStream& video_;
  AVRational frame_rate_;
  Time usual_duration_;
  std::deque<Read> put_back_;
  /// The latest reading of any packet's end, and the byte after the last packet.
  Time furthest_{};
  std::int64_t position_ = 0;
  std::optional<bool> stamps_showing_;
  bool ended_ = false;
};

}  // namespace facesr
