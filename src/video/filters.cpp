#include "video/filters.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include "base/fail.hpp"

namespace facesr::av {
namespace {

int check_conversion(int status) {
  return check(status, ErrorCode::bad_picture, "convert its frames");
}

std::string graph_text(const AVFrame& like, AVRational unit, const std::string& chain) {
  if (like.nb_samples > 0) {
    return fmt::format(
        "abuffer@in=sample_rate={}:sample_fmt={}:channel_layout={}:time_base={}/{},{},"
        "abuffersink@out",
        like.sample_rate, av_get_sample_fmt_name(static_cast<AVSampleFormat>(like.format)),
        name_of(like.ch_layout), unit.num, unit.den, chain);
  }
  return fmt::format(
      "buffer@in=video_size={}x{}:pix_fmt={}:time_base={}/{}:pixel_aspect=1,{},buffersink@out",
      like.width, like.height, like.format, unit.num, unit.den, chain);
}

}  // namespace

Filters::Filters(const AVFrame& like, AVRational unit, const std::string& chain)
    : graph_(avfilter_graph_alloc()) {
  graph_->nb_threads = 1;
  AVFilterInOut* unlinked_inputs = nullptr;
  AVFilterInOut* unlinked_outputs = nullptr;
  check_conversion(avfilter_graph_parse2(graph_.get(), graph_text(like, unit, chain).c_str(),
                                         &unlinked_inputs, &unlinked_outputs));
  // Configuring adds converters at the end of the list.
  source_ = graph_->filters[0];
  sink_ = graph_->filters[graph_->nb_filters - 1];
  check_conversion(avfilter_graph_config(graph_.get(), nullptr));
}

void Filters::push(AVFrame* frame) { check_conversion(av_buffersrc_add_frame(source_, frame)); }

FramePtr Filters::pull() {
  FramePtr frame(av_frame_alloc());
  const int status = av_buffersink_get_frame(sink_, frame.get());
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
  check_conversion(status);
  return frame;
}

std::string name_of(const AVChannelLayout& layout) {
  if (layout.order != AV_CHANNEL_ORDER_NATIVE) return fmt::format("{}C", layout.nb_channels);
  return fmt::format("{:#x}", layout.u.mask);
}

}  // namespace facesr::av
