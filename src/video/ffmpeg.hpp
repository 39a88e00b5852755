#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

#include <memory>
#include <string>

#include "facesr/error.hpp"
#include "facesr/image.hpp"

/// Ownership and errors for FFmpeg's C interface.
namespace facesr::av {

template <class Object, void (*kFree)(Object**)>
struct Deleter {
  void operator()(Object* object) const { kFree(&object); }
};

template <class Object, void (*kFree)(Object**)>
using Owned = std::unique_ptr<Object, Deleter<Object, kFree>>;

using Input = Owned<AVFormatContext, avformat_close_input>;
using Codec = Owned<AVCodecContext, avcodec_free_context>;
using FramePtr = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;

std::string describe(int status);

/// Returns `status` unless it is an error; then throws "cannot <action>: <cause>".
int check(int status, ErrorCode code, std::string_view action);

#if LIBAVUTIL_VERSION_MAJOR >= 59
inline std::int64_t& duration_of(AVFrame& frame) { return frame.duration; }
inline bool is_interlaced(const AVFrame& frame) {
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
}
#else
inline std::int64_t& duration_of(AVFrame& frame) { return frame.pkt_duration; }
inline bool is_interlaced(const AVFrame& frame) { return frame.interlaced_frame != 0; }
#endif

/// As the `scale` filter spells it.
const char* matrix_name(AVColorSpace matrix);
/// The format of our grey or RGB images.
AVPixelFormat packed_format(int channels, Depth depth);

/// Opens a local file of a known container. Playlists and the like, which name other files or
/// addresses, are refused.
Input open_input(const std::string& path);

/// A chain of filters from one kind of frame to another.
class Filters {
 public:
  Filters(const AVFrame& like, AVRational time_base, const std::string& chain);

  /// Null marks the end.
  void push(AVFrame* frame);
  /// Null if none is ready.
  FramePtr pull();
  AVRational time_base() const;

 private:
  Owned<AVFilterGraph, avfilter_graph_free> graph_;
  AVFilterContext* source_;
  AVFilterContext* sink_;
};

}  // namespace facesr::av
