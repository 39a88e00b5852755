#pragma once

#include <map>

#include "jobs/video_support.hpp"
#include "video/video_reader.hpp"

namespace facesr {

/// Whether a result of this format can say that its colours are HDR or of a wide gamut.
bool can_tag_colour(const AVOutputFormat& format, bool lossless);

/// Encodes enlarged frames into a stream of a container.
class VideoEncoder {
 public:
  VideoEncoder(const VideoReader& source, AVFormatContext& container, const VideoOutput& output);

  void write(Image image, VideoReader::Timing timing);
  /// Returns notes on what the format could not hold.
  std::vector<std::string> finish();

  AVStream& stream() const { return *stream_; }

 private:
  void describe_stream();
  void convert(AVFrame* frame);
  /// Null flushes.
  void encode(const AVFrame* frame);

  const VideoReader& source_;
  AVFormatContext& container_;
  bool gif_;
  av::Codec encoder_;
  AVStream* stream_ = nullptr;
  std::string conversion_;
  std::optional<av::Filters> filters_;
  /// By timestamp, for the frames inside the encoder.
  std::map<std::int64_t, std::int64_t> durations_;
  av::FramePtr last_frame_;
  /// In the encoder's ticks.
  std::int64_t earliest_next_ = 0;
  std::int64_t end_ = 0;
  int dropped_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace facesr
