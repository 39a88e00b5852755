#include "video/video_encoder.hpp"

#include <algorithm>

extern "C" {
#include <libavutil/opt.h>
}

#include "base/fail.hpp"

namespace facesr {
namespace {

constexpr int kLargestVideoSide = 16384;
constexpr AVRational kGifTick{1, 100};
/// Browsers show a frame with a shorter delay for ten ticks.
constexpr int kShortestGifDelay = 2;
constexpr int kLongestGifDelay = 65535;

struct Encoding {
  const char* encoder;
  AVPixelFormat pixels;
  const char* options;
};

Encoding choose_encoding(std::string_view container, bool lossless, bool deep, bool even) {
  // Without B-frames, timestamps leave the encoder in order and the container keeps them exactly.
  if (container == "gif") return {"gif", AV_PIX_FMT_PAL8, ""};
  const AVPixelFormat halved = deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
  const AVPixelFormat full = deep ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV444P;
  if (container == "webm") {
    const AVPixelFormat rgb = deep ? AV_PIX_FMT_GBRP12 : AV_PIX_FMT_GBRP;
    return lossless ? Encoding{"libvpx-vp9", rgb, "lossless=1:cpu-used=5"}
                    : Encoding{"libvpx-vp9", halved, "crf=18:b=0:cpu-used=5"};
  }
  if (lossless && (container == "matroska" || container == "avi"))
    return {"ffv1", deep ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_0RGB32, ""};
  if (lossless) return {"libx264rgb", AV_PIX_FMT_RGB24, "qp=0:preset=ultrafast"};
  // An enlargement is smooth, so a wider search for motion would buy little.
  return {"libx264", even ? halved : full, "crf=17:preset=ultrafast:deblock=0,0:8x8dct=1:bf=0"};
}

AVRational tick_for(std::string_view container, const VideoReader& source) {
  if (container == "gif") return kGifTick;
  // AVI stores an empty frame for every tick that has none.
  if (container == "avi") return av_inv_q(source.decoder().demuxer().frame_rate());
  // A part of the source's own tick keeps its times exact, and those that were mended fine enough.
  AVRational tick = source.stream().time_base;
  while (av_cmp_q(tick, {1, 1000}) > 0) tick = av_div_q(tick, {2, 1});
  return tick;
}

/// FFmpeg copies any pixels that it is only lent.
av::FramePtr frame_owning(Image image) {
  av::FramePtr frame(av_frame_alloc());
  frame->width = image.width();
  frame->height = image.height();
  frame->format = av::packed_format(image.channels(), image.depth());
  frame->data[0] = reinterpret_cast<std::uint8_t*>(image.data());
  frame->linesize[0] = static_cast<int>(image.view().strides().row);
  const std::size_t bytes = image.byte_count();
  const auto release = [](void* owner, std::uint8_t*) { delete static_cast<Image*>(owner); };
  frame->buf[0] = av_buffer_create(frame->data[0], bytes, release, new Image(std::move(image)), 0);
  return frame;
}

}  // namespace

bool can_tag_colour(const AVOutputFormat& format, bool lossless) {
  return !av::is_any_of(format, lossless ? "gif,avi" : "gif");
}

VideoEncoder::VideoEncoder(const VideoReader& source, AVFormatContext& container,
                           const VideoOutput& output)
    : source_(source), container_(container), gif_(av::is_any_of(*container.oformat, "gif")) {
  const FrameConverter& frames = source.frames();
  const Size size = frames.size() * output.scale;
  if (std::max(size.width, size.height) > kLargestVideoSide) {
    fail(ErrorCode::too_large,
         "the result would be {}x{}, and video holds {} pixels a side; use a smaller scale or "
         "--crop",
         size.width, size.height, kLargestVideoSide);
  }
  const std::string_view kind = container.oformat->name;
  const bool deep = frames.depth() != Depth::uint8;
  const Encoding encoding = choose_encoding(kind, output.lossless, deep, size / 2 * 2 == size);
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(encoding.pixels);
  if (deep && pixels.comp[0].depth == 8)
    notes_.emplace_back("the result was rounded to 8 bits; .mkv keeps more");
  if (gif_) notes_.emplace_back("GIF holds 256 colours, so the result was dithered");

  const Colour& colour = frames.colour();
  const bool yuv = (pixels.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0;
  encoder_ = av::make_encoder(encoding.encoder, container);
  encoder_->width = size.width;
  encoder_->height = size.height;
  encoder_->pix_fmt = encoding.pixels;
  encoder_->sample_aspect_ratio = frames.aspect();
  encoder_->framerate = source.decoder().demuxer().frame_rate();
  encoder_->time_base = tick_for(kind, source);
  encoder_->colorspace = yuv ? colour.matrix : AVCOL_SPC_RGB;
  encoder_->color_range = yuv ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  encoder_->color_primaries = colour.primaries;
  encoder_->color_trc = colour.transfer;
  AVDictionary* options = nullptr;
  av_dict_parse_string(&options, encoding.options, "=", ":", 0);
  av_dict_set(&options, "x264-params", x264_colour_parameters(colour).c_str(), 0);
  const int status = avcodec_open2(encoder_.get(), encoder_->codec, &options);
  av_dict_free(&options);
  av::check_write(status);

  conversion_ =
      gif_ ? "format=bgra,split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"
           : fmt::format(
                 "scale=in_range=pc:out_range={}:out_color_matrix={}:flags=bilinear,format={}",
                 yuv ? "tv" : "pc", matrix_name(colour.matrix), pixels.name);
  describe_stream();
}

void VideoEncoder::describe_stream() {
  const AVStream& original = source_.stream();
  stream_ = &av::add_encoded_stream(container_, *encoder_);
  stream_->avg_frame_rate =
      original.avg_frame_rate.num > 0 ? original.avg_frame_rate : encoder_->framerate;
  stream_->sample_aspect_ratio = encoder_->sample_aspect_ratio;
  describe_colour(source_.frames().colour(), *stream_);
  // These say how the whole frame is laid out.
  for (const AVPacketSideDataType type : {AV_PKT_DATA_SPHERICAL, AV_PKT_DATA_STEREO3D}) {
    const auto data = av::side_data(original, type);
    if (!data.empty() && !source_.is_cropped()) av::set_side_data(*stream_, type, data);
  }
}

void VideoEncoder::write(Image image, VideoReader::Timing timing) {
  const std::int64_t start =
      std::max(av::ticks_of(timing.start, encoder_->time_base), earliest_next_);
  end_ = av::ticks_of(timing.start + timing.duration, encoder_->time_base);
  // A frame that would be over before GIF could show it must go, or the clip would slow down.
  if (gif_ && filters_ && start >= end_) {
    ++dropped_;
    return;
  }
  earliest_next_ = start + (gif_ ? kShortestGifDelay : 1);
  durations_[start] = std::max(end_, earliest_next_) - start;
  const av::FramePtr frame = frame_owning(std::move(image));
  frame->pts = start;
  if (!filters_) filters_.emplace(*frame, encoder_->time_base, conversion_);
  convert(frame.get());
}

void VideoEncoder::convert(AVFrame* frame) {
  filters_->push(frame);
  while (av::FramePtr converted = filters_->pull()) {
    converted->sample_aspect_ratio = encoder_->sample_aspect_ratio;
    encode(converted.get());
    last_frame_ = std::move(converted);
  }
}

void VideoEncoder::encode(const AVFrame* frame) {
  av::encode(*encoder_, frame, [&](AVPacket& packet) {
    if (const auto duration = durations_.extract(packet.pts)) packet.duration = duration.mapped();
    av::write_packet(container_, *stream_, packet, encoder_->time_base);
  });
}

std::vector<std::string> VideoEncoder::finish() {
  convert(nullptr);
  // Neither GIF's muxer nor AVI reads the last frame's duration, so a closing pause would be lost.
  const std::int64_t pause = end_ - last_frame_->pts;
  if (gif_) {
    av_opt_set_int(container_.priv_data, "final_delay",
                   std::clamp<std::int64_t>(pause, kShortestGifDelay, kLongestGifDelay), 0);
  } else if (av::is_any_of(*container_.oformat, "avi") && pause > 2) {
    last_frame_->pts = end_ - 1;
    durations_[last_frame_->pts] = 1;
    encode(last_frame_.get());
  }
  encode(nullptr);
  if (dropped_ > 0) {
    notes_.push_back(
        fmt::format("GIF plays at most 50 frames a second, so {} were left out", dropped_));
  }
  return notes_;
}

}  // namespace facesr
