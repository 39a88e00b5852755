#pragma once

extern "C" {
#include <libavfilter/avfilter.h>
}

#include "video/ffmpeg.hpp"

namespace facesr::av {

/// A chain of filters from one kind of picture or sound to another.
class Filters {
 public:
  /// For frames that are `like` this one, with their times in `unit`.
  Filters(const AVFrame& like, AVRational unit, const std::string& chain);

  /// Null marks the end.
  void push(AVFrame* frame);
  /// Null if none is ready.
  FramePtr pull();

 private:
  Owned<AVFilterGraph, avfilter_graph_free> graph_;
  AVFilterContext* source_;
  AVFilterContext* sink_;
};

/// As filters spell it.
std::string name_of(const AVChannelLayout& layout);

}  // namespace facesr::av
