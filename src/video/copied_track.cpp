extern "C" {
#include <libavcodec/bsf.h>
}

#include <algorithm>
#include <utility>

#include "video/track.hpp"

namespace facesr {
namespace {

using namespace std::chrono_literals;

/// Compressed sound needs the packet or two before the first that is heard.
constexpr Time kSoundRunUp = 100ms;

AVStream& add_copied_stream(const AVStream& source, AVFormatContext& container) {
  AVStream& copy = *avformat_new_stream(&container, nullptr);
  av::check_write(avcodec_parameters_copy(copy.codecpar, source.codecpar));
  copy.codecpar->codec_tag = 0;
  copy.time_base = source.time_base;
  return copy;
}

using BitstreamFilter = av::Owned<AVBSFContext, av_bsf_free>;

/// Streams give AAC a header in every packet, which files with one header must do without. A muxer
/// would strip them itself, but give up at the first that is damaged. Null if there is no need.
BitstreamFilter header_stripper(const AVCodecParameters& codec, const AVOutputFormat& format) {
  if (codec.codec_id != AV_CODEC_ID_AAC || codec.extradata_size > 0 ||
      (format.flags & AVFMT_GLOBALHEADER) == 0) {
    return nullptr;
  }
  AVBSFContext* made = nullptr;
  av::check_write(av_bsf_list_parse_str("aac_adtstoasc", &made));
  BitstreamFilter filter(made);
  av::check_write(avcodec_parameters_copy(filter->par_in, &codec));
  av::check_write(av_bsf_init(filter.get()));
  return filter;
}

class CopiedTrack final : public Track {
 public:
  CopiedTrack(const AVStream& source, AVFormatContext& container)
      : Track(container),
        sound_(source.codecpar->codec_type == AVMEDIA_TYPE_AUDIO),
        hides_run_up_(av::is_any_of(*container.oformat, kMp4Family)),
        stripper_(header_stripper(*source.codecpar, *container.oformat)) {
    stream_ = &add_copied_stream(source, container);
  }

  void write(TimedPacket timed) override {
    const bool first = !std::exchange(has_begun_, true);
    if (sound_ ? !is_heard(timed, first) : !start_at_zero(timed)) return;
    AVPacket& packet = *timed.packet;
    if (stripper_ && (av_bsf_send_packet(stripper_.get(), &packet) < 0 ||
                      av_bsf_receive_packet(stripper_.get(), &packet) < 0)) {
      ++damaged_;
      return;
    }
    const AVRational unit = stream_->time_base;
    // Subtitles may start together, in the containers that allow it.
    const bool may_coincide = !sound_ && (container_.oformat->flags & AVFMT_TS_NONSTRICT) != 0;
    packet.pts = packet.dts = last_tick_ =
        std::max(av::ticks_of(timed.start, unit), last_tick_ + (may_coincide ? 0 : 1));
    packet.duration = av::ticks_of(timed.duration, unit);
    av::write_packet(container_, *stream_, packet, unit);
  }

 private:
  bool is_heard(const TimedPacket& timed, bool first) {
    if (timed.start < 0s) {
      // Without an edit list the run-up delays the picture, so only the encoder's own is kept.
      if (timed.start + timed.duration <= -kSoundRunUp) return false;
      priming_ = priming_ || (first && timed.start > -kSoundRunUp);
      if (!hides_run_up_ && !priming_) return false;
    } else if ((timed.packet->flags & AV_PKT_FLAG_DISCARD) != 0) {
      return false;
    }
    // Where recordings were joined, their sound may overlap.
    overlapping_ = overlapping_ ? timed.start + timed.duration / 2 < end_ : timed.start < start_;
    if (overlapping_) return false;
    start_ = timed.start;
    end_ = timed.start + timed.duration;
    return true;
  }

  bool sound_;
  bool hides_run_up_;
  BitstreamFilter stripper_;
  bool has_begun_ = false;
  bool priming_ = false;
  bool overlapping_ = false;
  /// Of the last packet of sound that was written.
  Time start_ = Time::min();
  Time end_ = Time::min();
  std::int64_t last_tick_ = INT64_MIN;
};

}  // namespace

bool start_at_zero(TimedPacket& timed) {
  if (timed.start >= 0s) return true;
  timed.duration += std::exchange(timed.start, 0s);
  return timed.duration > 0s;
}

bool can_hold(const AVOutputFormat& format, const AVStream& stream) {
  const AVCodecID codec = stream.codecpar->codec_id;
  // A transport stream takes anything, but only these in a way that players find.
  if (av::is_any_of(format, "mpegts"))
    return av_match_name(avcodec_get_name(codec), "aac,aac_latm,ac3,eac3,mp2,mp3,dts,opus") != 0;
  // Newer FFmpeg would put these in MP4, where few players take them.
  const std::string_view name = avcodec_get_name(codec);
  if (av::is_any_of(format, "mp4") && (name == "flac" || name.starts_with("pcm_"))) return false;
  if (avformat_query_codec(&format, codec, FF_COMPLIANCE_NORMAL) != 1) return false;

  // Muxers have further rules, such as on sample rates, that only a trial brings out.
  AVFormatContext* trial = nullptr;
  av::check_write(avformat_alloc_output_context2(&trial, &format, nullptr, nullptr));
  const std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> owner(trial,
                                                                           avformat_free_context);
  add_copied_stream(stream, *trial);
  av::check_write(avio_open_dyn_buf(&trial->pb));
  const bool accepted = avformat_write_header(trial, nullptr) >= 0;
  if (accepted) av_write_trailer(trial);
  std::uint8_t* written = nullptr;
  avio_close_dyn_buf(std::exchange(trial->pb, nullptr), &written);
  av_free(written);
  return accepted;
}

std::unique_ptr<Track> copy_track(const AVStream& source, AVFormatContext& container) {
  return std::make_unique<CopiedTrack>(source, container);
}

}  // namespace facesr
