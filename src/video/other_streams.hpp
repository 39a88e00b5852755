#pragma once

#include <map>
#include <set>

#include "jobs/video_support.hpp"
#include "video/track.hpp"
#include "video/video_reader.hpp"

namespace facesr {

/// Decides what becomes of each stream besides the video, carries it out and says so.
class OtherStreams {
 public:
  /// Adds the streams that are kept to `container`.
  OtherStreams(const VideoReader& source, AVFormatContext& container, const VideoOutput& output);

  void write(std::vector<TimedPacket> packets);
  /// Returns notes on what was changed or left out.
  std::vector<std::string> finish();

  /// By the source's numbers for them.
  const std::map<int, std::unique_ptr<Track>>& tracks() const { return tracks_; }

 private:
  /// Each gives null, after a note, for a stream that is left out.
  std::unique_ptr<Track> sound_track(const AVStream& stream);
  std::unique_ptr<Track> subtitle_track(const AVStream& stream);
  std::unique_ptr<Track> extra_track(const AVStream& stream);

  bool gives_location(const AVStream& subtitles);
  std::nullptr_t leave_out(const AVStream& stream, std::string_view reason);
  std::string lack_of_room() const;

  const VideoReader& source_;
  AVFormatContext& container_;
  const VideoOutput& output_;
  std::map<int, std::unique_ptr<Track>> tracks_;
  std::optional<std::set<int>> located_;
  /// The streams that have been decided on. A transport stream may bring more later.
  int known_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace facesr
