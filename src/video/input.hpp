#pragma once

#include <filesystem>

#include "video/ffmpeg.hpp"

namespace facesr::av {

/// A local file in whatever container FFmpeg takes its content for. Nothing that the file names,
/// another file or an address, is ever opened.
class Input {
 public:
  /// Reads the header.
  explicit Input(const std::filesystem::path& path);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  /// Reads ahead to learn what the header leaves out, and returns the main video stream.
  AVStream& find_video();

  AVFormatContext* operator->() const { return container_.get(); }
  AVFormatContext& operator*() const { return *container_; }

  /// Whether the content might only resemble its format, as any bytes may resemble a raw stream.
  bool is_doubtful() const { return score_ <= AVPROBE_SCORE_RETRY; }
  /// Whether the format is a picture's, of which there may be several in a row.
  bool holds_pictures() const;
  /// The demuxer's first error since the header, once reading has passed it. It is given once.
  std::string take_complaint(std::int64_t position);

 private:
  struct Closer {
    void operator()(AVIOContext* file) const { avio_close(file); }
  };

  std::optional<Complaint> complaint_;
  std::unique_ptr<AVIOContext, Closer> file_;
  Owned<AVFormatContext, avformat_close_input> container_;
  int score_ = 0;
};

}  // namespace facesr::av
