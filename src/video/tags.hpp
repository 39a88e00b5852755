#pragma once

#include <set>

#include "video/video_reader.hpp"

namespace facesr {

/// Carries a clip's tags, chapters and timecode into its result: the date, titles, languages and
/// credit, or with `keep_all` everything. Without that, nothing passes that gives a location.
class Tags {
 public:
  Tags(const VideoReader& source, AVFormatContext& result, bool keep_all);

  void copy(const AVStream& from, AVStream& to);
  /// The source's own comment, if it is kept, which must make way for the stamp.
  const std::string& comment() const { return comment_; }
  /// Whether some names are ones that MP4 holds only in Apple's table of keys.
  bool needs_key_table() const;

  /// Notes on what was withheld, and on what the finished file turns out to lack.
  std::vector<std::string> notes(const AVFormatContext* finished, std::string_view extension) const;

 private:
  void copy(const AVDictionary* from, AVDictionary*& to);
  void copy_chapters();
  void copy_timecode();

  const VideoReader& source_;
  AVFormatContext& result_;
  bool keep_all_;
  std::string comment_;
  bool withheld_location_ = false;
  /// The names that were given to the muxer, which may drop or rename them in its own copy.
  std::set<std::string> given_;
};

}  // namespace facesr
