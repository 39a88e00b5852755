#pragma once

#include <map>
#include <span>

#include "base/files.hpp"
#include "jobs/video_support.hpp"
#include "video/video_reader.hpp"

namespace facesr {

/// Starts a result's "comment" tag, before the stamp.
inline constexpr std::string_view kStampPrefix = "facesr:";

/// Encodes enlarged frames into a file that appears only when `finish` is reached.
class VideoWriter {
 public:
  /// Throws, before any frame is enlarged, if the container cannot hold the source's sound.
  VideoWriter(const VideoReader& source, const VideoOutput& output);

  void write(Image image, VideoReader::Timing timing);
  void copy(std::span<const av::Packet> packets);
  /// Returns notes on what the container could not hold.
  std::vector<std::string> finish();

 private:
  struct Closer {
    void operator()(AVFormatContext* context) const;
  };

  struct Copy {
    const AVStream* from;
    AVStream* to;
  };

  void open_encoder();
  void add_copied_streams();
  void write_header();
  /// Null flushes.
  void encode(AVFrame* frame);
  void encode_converted();

  const VideoReader& source_;
  VideoOutput output_;
  AtomicFile file_;
  std::unique_ptr<AVFormatContext, Closer> container_;
  av::Codec encoder_;
  AVStream* stream_ = nullptr;
  std::string conversion_;
  std::optional<av::Filters> filters_;
  /// From the source's stream numbers.
  std::map<int, Copy> copies_;
  /// By timestamp, for the frames inside the encoder.
  std::map<std::int64_t, std::int64_t> durations_;
  std::int64_t last_timestamp_ = INT64_MIN;
  std::vector<std::string> notes_;
};

}  // namespace facesr
