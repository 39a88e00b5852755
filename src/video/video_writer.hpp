#pragma once

#include "base/files.hpp"
#include "video/other_streams.hpp"
#include "video/tags.hpp"
#include "video/video_encoder.hpp"

namespace facesr {

/// The container that a result's name asks for.
const AVOutputFormat& container_named(const std::filesystem::path& path);

/// Puts enlarged frames, and what goes with them, into a file that appears only when `finish` is
/// reached.
class VideoWriter {
 public:
  VideoWriter(const VideoReader& source, const VideoOutput& output);

  void write(Image image, VideoReader::Timing timing) { video_.write(std::move(image), timing); }
  void write(std::vector<TimedPacket> packets) { others_.write(std::move(packets)); }
  /// Returns notes on what was changed or left out.
  std::vector<std::string> finish();

 private:
  struct Closer {
    void operator()(AVFormatContext* context) const;
  };

  static AVFormatContext* make_container(const std::filesystem::path& path);
  void write_header();
  /// The file has no name of its own yet.
  std::string descriptor_path() const;
  std::vector<std::string> notes_on_tags() const;

  const VideoReader& source_;
  const VideoOutput& output_;
  AtomicFile file_;
  std::unique_ptr<AVFormatContext, Closer> container_;
  VideoEncoder video_;
  OtherStreams others_;
  Tags tags_;
};

}  // namespace facesr
