#include "video/video_reader.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

constexpr ErrorCode kBadVideo = ErrorCode::bad_picture;

/// The filters that turn and mirror frames as the stream's display matrix asks.
std::string uprighting_filters(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const AVPacketSideData* side =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const void* data = side != nullptr ? side->data : nullptr;
#else
  const void* data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (data == nullptr) return {};
  // A pixel (x, y) is shown at (x m[0] + y m[3], x m[1] + y m[4]).
  const auto* m = static_cast<const std::int32_t*>(data);
  const bool transposed = std::abs(std::int64_t{m[1]}) > std::abs(std::int64_t{m[0]});
  return fmt::format("{}{}{}", transposed ? "transpose=cclock_flip," : "",
                     m[transposed ? 3 : 0] < 0 ? "hflip," : "",
                     m[transposed ? 1 : 4] < 0 ? "vflip," : "");
}

}  // namespace

VideoReader::VideoReader(const std::filesystem::path& path, bool keep_other_packets)
    : input_(av::open_input(path)), keep_others_(keep_other_packets) {
  av::check(avformat_find_stream_info(input_.get(), nullptr), kBadVideo, "read it as a video");
  const AVCodec* codec = nullptr;
  stream_ = input_->streams[av::check(
      av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0), kBadVideo,
      "find a video stream in it")];
  check_enlargeable({stream_->codecpar->width, stream_->codecpar->height}, 3, 1);
  frame_rate_ = av_guess_frame_rate(input_.get(), stream_, nullptr);
  if (frame_rate_.num <= 0) frame_rate_ = {25, 1};
  decoder_.reset(avcodec_alloc_context3(codec));
  av::check(avcodec_parameters_to_context(decoder_.get(), stream_->codecpar), kBadVideo,
            "set up its decoder");
  decoder_->pkt_timebase = stream_->time_base;
  av::check(avcodec_open2(decoder_.get(), codec, nullptr), kBadVideo, "set up its decoder");
  fill();
  if (ready_.empty()) fail(kBadVideo, "none of its frames can be decoded");
}

void VideoReader::set_up_filters(const AVFrame& frame) {
  const std::string upright = uprighting_filters(*stream_);
  const bool transposed = upright.starts_with("transpose");
  if (!filters_) {
    const AVPixFmtDescriptor& format =
        *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
    size_ = transposed ? Size{frame.height, frame.width} : Size{frame.width, frame.height};
    channels_ = format.nb_components < 3 && (format.flags & AV_PIX_FMT_FLAG_PAL) == 0 ? 1 : 3;
    depth_ = format.comp[0].depth > 8 ? Depth::uint16 : Depth::uint8;
    const AVRational aspect =
        av_guess_sample_aspect_ratio(input_.get(), stream_, const_cast<AVFrame*>(&frame));
    if (aspect.num > 0) aspect_ = transposed ? av_inv_q(aspect) : aspect;
    // Players take an untagged clip as BT.709 if it is high definition, and as BT.601 otherwise.
    const bool tagged =
        frame.colorspace != AVCOL_SPC_UNSPECIFIED && frame.colorspace != AVCOL_SPC_RGB;
    matrix_ = tagged                                      ? frame.colorspace
              : frame.width >= 1280 || frame.height > 576 ? AVCOL_SPC_BT709
                                                          : AVCOL_SPC_SMPTE170M;
  }
  // The size is fixed, since some cameras change theirs midway.
  const char* pixels = av_get_pix_fmt_name(av::packed_format(channels_, depth_));
  filters_.emplace(
      frame, stream_->time_base,
      fmt::format("{}{}scale={}:{}:in_color_matrix={}:out_range=pc:flags=bicubic+accurate_rnd+full_"
                  "chroma_int,format={}",
                  av::is_interlaced(frame) ? "bwdif=send_frame:deint=interlaced," : "", upright,
                  size_.width, size_.height, av::matrix_name(matrix_), pixels));
}

void VideoReader::drain_filters() {
  while (av::FramePtr frame = filters_->pull()) {
    frame->pts = av_rescale_q(frame->pts, filters_->time_base(), stream_->time_base);
    ready_.push_back(std::move(frame));
  }
}

void VideoReader::accept(av::FramePtr frame) {
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0)
    note_damage("a frame is corrupt");
  // Raw streams have no timestamps, and damaged ones may run backward.
  const std::int64_t usual =
      std::max<std::int64_t>(1, av_rescale_q(1, av_inv_q(frame_rate_), stream_->time_base));
  frame->pts = frame->best_effort_timestamp;
  if (frame->pts == AV_NOPTS_VALUE) frame->pts = last_decoded_ ? last_decoded_->start + usual : 0;
  if (last_decoded_) frame->pts = std::max(frame->pts, last_decoded_->start + 1);
  if (!last_decoded_) first_start_ = frame->pts;
  if (av::duration_of(*frame) <= 0) av::duration_of(*frame) = usual;
  last_decoded_ = {frame->pts, av::duration_of(*frame)};
  ++decoded_;

  const std::array kind{frame->width, frame->height, frame->format,
                        av::is_interlaced(*frame) ? 1 : filtered_kind_[3]};
  if (std::exchange(filtered_kind_, kind) != kind) {
    if (filters_) {
      filters_->push(nullptr);
      drain_filters();
    }
    set_up_filters(*frame);
  }
  filters_->push(frame.get());
  drain_filters();
}

void VideoReader::read_packet() {
  av::Packet packet(av_packet_alloc());
  const int status = av_read_frame(input_.get(), packet.get());
  if (status < 0) {
    if (status != AVERROR_EOF) note_damage(av::describe(status));
    avcodec_send_packet(decoder_.get(), nullptr);
    return;
  }
  const AVStream& owner = *input_->streams[packet->stream_index];
  if (packet->pts != AV_NOPTS_VALUE) {
    furthest_second_ =
        std::max(furthest_second_,
                 static_cast<double>(packet->pts + packet->duration) * av_q2d(owner.time_base));
  }
  if (&owner != stream_) {
    if (keep_others_) others_.push_back(std::move(packet));
    return;
  }
  if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0) note_damage("a frame is cut short");
  if (const int refused = avcodec_send_packet(decoder_.get(), packet.get()); refused < 0)
    note_damage(av::describe(refused));
}

void VideoReader::fill() {
  while (ready_.empty() && !ended_) {
    av::FramePtr frame(av_frame_alloc());
    const int status = avcodec_receive_frame(decoder_.get(), frame.get());
    if (status >= 0) {
      accept(std::move(frame));
    } else if (status == AVERROR(EAGAIN)) {
      read_packet();
    } else if (status != AVERROR_EOF) {
      note_damage(av::describe(status));
    } else {
      ended_ = true;
      if (!filters_) return;
      filters_->push(nullptr);
      drain_filters();
      check_length();
    }
  }
}

void VideoReader::check_length() {
  // Some containers end without complaint where they were cut, but their header knows better.
  if (input_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || input_->duration <= 0)
    return;
  const double declared = static_cast<double>(input_->duration) / AV_TIME_BASE;
  if (furthest_second_ > 0 && furthest_second_ < declared - 0.1 - 3 / av_q2d(frame_rate_)) {
    note_damage(fmt::format("it should last {:.2f} s", declared));
  }
}

void VideoReader::note_damage(std::string_view cause) {
  if (!damage_.empty()) return;
  const double seconds = last_decoded_ ? static_cast<double>(last_decoded_->start - first_start_) *
                                             av_q2d(stream_->time_base)
                                       : 0;
  damage_ = fmt::format("it breaks near frame {}, at {:.2f} s ({})", decoded_, seconds, cause);
}

std::optional<Frame> VideoReader::next() {
  fill();
  if (ready_.empty()) return std::nullopt;
  const av::FramePtr frame = std::move(ready_.front());
  ready_.pop_front();
  timing_ = {frame->pts, av::duration_of(*frame)};
  const std::ptrdiff_t sample = bytes_per_sample(depth_);
  return Frame{Image(ImageView(frame->data[0], size_, channels_, depth_,
                               {frame->linesize[0], channels_ * sample, sample})),
               static_cast<double>(frame->pts - first_start_) * av_q2d(stream_->time_base),
               given_++};
}

double VideoReader::fraction_read() const {
  const auto share = [](std::int64_t part, std::int64_t all) {
    return std::min(1.0, static_cast<double>(part) / static_cast<double>(all));
  };
  if (input_->duration <= 0) return share(avio_tell(input_->pb), avio_size(input_->pb));
  return share(av_rescale_q(timing_.start - first_start_, stream_->time_base, {1, AV_TIME_BASE}),
               input_->duration);
}

}  // namespace facesr
