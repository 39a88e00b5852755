#include "video/ffmpeg.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <array>

#include "base/fail.hpp"

namespace facesr::av {

std::string describe(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

int check(int status, ErrorCode code, std::string_view action) {
  if (status < 0) fail(code, "cannot {}: {}", action, describe(status));
  return status;
}

const char* matrix_name(AVColorSpace matrix) {
  if (matrix == AVCOL_SPC_BT709) return "bt709";
  if (matrix == AVCOL_SPC_SMPTE240M) return "smpte240m";
  return matrix == AVCOL_SPC_BT2020_NCL || matrix == AVCOL_SPC_BT2020_CL ? "bt2020" : "bt601";
}

AVPixelFormat packed_format(int channels, Depth depth) {
  if (depth == Depth::uint8) return channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24;
  return channels == 1 ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48;
}

Input open_input(const std::string& path) {
  av_log_set_level(AV_LOG_QUIET);
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  av_dict_set(&options, "format_whitelist", "mov,matroska,avi,h264,gif,mpegts", 0);
  AVFormatContext* context = nullptr;
  const int status = avformat_open_input(&context, ("file:" + path).c_str(), nullptr, &options);
  av_dict_free(&options);
  check(status, ErrorCode::bad_picture, "read it as a video");
  return Input(context);
}

Filters::Filters(const AVFrame& like, AVRational time_base, const std::string& chain)
    : graph_(avfilter_graph_alloc()) {
  graph_->nb_threads = 1;
  const AVRational aspect =
      like.sample_aspect_ratio.num > 0 ? like.sample_aspect_ratio : AVRational{1, 1};
  const std::string text = fmt::format(
      "buffer@in=video_size={}x{}:pix_fmt={}:time_base={}/{}:pixel_aspect={}/{},{},buffersink@out",
      like.width, like.height, like.format, time_base.num, time_base.den, aspect.num, aspect.den,
      chain);
  AVFilterInOut* unlinked_inputs = nullptr;
  AVFilterInOut* unlinked_outputs = nullptr;
  check(avfilter_graph_parse2(graph_.get(), text.c_str(), &unlinked_inputs, &unlinked_outputs),
        ErrorCode::bad_picture, "convert its frames");
  check(avfilter_graph_config(graph_.get(), nullptr), ErrorCode::bad_picture, "convert its frames");
  source_ = graph_->filters[0];
  sink_ = avfilter_graph_get_filter(graph_.get(), "buffersink@out");
}

void Filters::push(AVFrame* frame) {
  check(av_buffersrc_add_frame(source_, frame), ErrorCode::bad_picture, "convert a frame");
}

FramePtr Filters::pull() {
  FramePtr frame(av_frame_alloc());
  const int status = av_buffersink_get_frame(sink_, frame.get());
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
  check(status, ErrorCode::bad_picture, "convert a frame");
  return frame;
}

AVRational Filters::time_base() const { return av_buffersink_get_time_base(sink_); }

}  // namespace facesr::av
