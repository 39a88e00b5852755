#include "video/demuxer.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace facesr {
namespace {

using namespace std::chrono_literals;

/// FFmpeg's own thresholds for a leap of the clock: in streams that are made to be cut and joined,
/// and in other files, where a long pause is meant.
constexpr Time kLongestGapInStreams = 10s;
constexpr Time kLongestGapInFiles = 30h;
/// Sound that starts less than this before 0 is its codec's run-up, and not meant to be heard.
constexpr Time kLongestPriming = 500ms;
/// Headers give the length only roughly.
constexpr Time kLengthSlack = 500ms;
/// A seek may land two key frames early, and must still go forward.
constexpr int kKeyFramesWorthSeeking = 4;

bool is_rate(AVRational rate) { return rate.num > 0 && rate.den > 0; }

AVRational frame_rate_of(AVFormatContext& container, AVStream& video) {
  const AVRational guess = av_guess_frame_rate(&container, &video, nullptr);
  return is_rate(guess) ? guess : AVRational{25, 1};
}

}  // namespace

Demuxer::Demuxer(const std::filesystem::path& path)
    : input_(path), video_(input_.find_video()), frame_rate_(frame_rate_of(*input_, video_)) {
  const AVRational usual = is_rate(video_.avg_frame_rate) ? video_.avg_frame_rate : frame_rate_;
  usual_duration_ = std::clamp<Time>(av::time_of(1, av_inv_q(usual)).value_or(0s), 1us, 1h);
}

Demuxer::Read Demuxer::read() {
  if (!put_back_.empty()) {
    Read read = std::move(put_back_.front());
    put_back_.pop_front();
    return read;
  }
  if (ended_) return {};
  av::Packet packet(av_packet_alloc());
  int status = AVERROR(EAGAIN);
  while (status == AVERROR(EAGAIN)) status = av_read_frame(&*input_, packet.get());
  if (status < 0) {
    ended_ = true;
    // Some demuxers give an error for the plain end of the file.
    const bool at_end =
        status == AVERROR_EOF || (avio_feof(input_->pb) != 0 && input_->pb->error == 0);
    const std::string fault = at_end ? input_.take_complaint(INT64_MAX) : av::describe(status);
    return {nullptr, fault.empty() ? shortfall() : fault};
  }

  if (!stamps_showing_ && is_key_frame(*packet)) stamps_showing_ = packet->pts != AV_NOPTS_VALUE;
  position_ = std::max(position_, packet->pos + packet->size);
  if (const std::optional<Time> clock = clock_of(*packet)) {
    const AVRational unit = input_->streams[packet->stream_index]->time_base;
    furthest_ = std::max(furthest_, *clock + av::time_of(packet->duration, unit).value_or(0s));
  }
  std::string fault = input_.take_complaint(position_);
  // A transport stream also flags the last packet before a clean join.
  if (is_video(*packet) && (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 &&
      !av::is_any_of(*input_->iformat, "mpegts")) {
    fault = "a frame is cut short";
  }
  return {std::move(packet), std::move(fault)};
}

void Demuxer::put_back(std::deque<Read> reads) {
  std::ranges::move(put_back_, std::back_inserter(reads));
  put_back_ = std::move(reads);
}

std::optional<int> Demuxer::seek(Time clock, int frame) {
  if (!av::is_any_of(*input_->iformat, "mov") || video_.nb_frames == 0) return std::nullopt;
  const int count = avformat_index_get_entries_count(&video_);
  const auto is_shown = [](const AVIndexEntry& entry) {
    return (entry.flags & AVINDEX_DISCARD_FRAME) == 0;
  };
  const std::int64_t limit = av::ticks_of(clock, video_.time_base);
  std::int64_t target = 0;
  int key_frames = 0;
  for (int i = 0, shown = 0; i < count; ++i) {
    const AVIndexEntry& entry = *avformat_index_get_entry(&video_, i);
    if (entry.timestamp > limit && shown > frame) break;
    if (!is_shown(entry)) continue;
    ++shown;
    if ((entry.flags & AVINDEX_KEYFRAME) == 0) continue;
    target = entry.timestamp;
    ++key_frames;
  }
  if (key_frames < kKeyFramesWorthSeeking) return std::nullopt;

  av::check(av_seek_frame(&*input_, video_.index, target, AVSEEK_FLAG_BACKWARD),
            ErrorCode::bad_picture, "seek in it");
  put_back_.clear();
  ended_ = false;
  std::deque<Read> ahead;
  do {
    ahead.push_back(read());
  } while (ahead.back().packet && !is_video(*ahead.back().packet));
  const std::int64_t landing = ahead.back().packet ? ahead.back().packet->dts : target;
  put_back(std::move(ahead));
  int before = 0;
  for (int i = 0; i < count; ++i) {
    const AVIndexEntry& entry = *avformat_index_get_entry(&video_, i);
    if (entry.timestamp < landing && is_shown(entry)) ++before;
  }
  return before;
}

Time Demuxer::frame_duration(std::int64_t declared) const {
  // Some demuxers fill in a single tick of a fine clock for want of better.
  const Time duration = av::time_of(declared, video_.time_base).value_or(0s);
  return duration > 1ms && duration < kLongestGapInFiles ? duration : usual_duration_;
}

AVRational Demuxer::aspect_of(AVFrame& frame) const {
  const AVRational aspect = av_guess_sample_aspect_ratio(&*input_, &video_, &frame);
  return is_rate(aspect) ? aspect : AVRational{1, 1};
}

std::optional<Time> Demuxer::clock_of(const AVPacket& packet) const {
  return av::time_of(packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts,
                     input_->streams[packet.stream_index]->time_base);
}

Timeline Demuxer::make_timeline() const {
  std::optional<Time> sound_start;
  for (const AVStream* stream : av::streams_of(*input_)) {
    std::optional<Time> start = av::time_of(stream->start_time, stream->time_base);
    if (!start || stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    if (*start < 0s && *start > -kLongestPriming) start = 0s;
    if (!sound_start || start < sound_start) sound_start = start;
  }
  const bool may_leap = (input_->iformat->flags & AVFMT_TS_DISCONT) != 0;
  return Timeline(may_leap ? kLongestGapInStreams : kLongestGapInFiles, sound_start);
}

bool Demuxer::has_gif_trailer() const {
  constexpr int kTrailer = 0x3B;
  const auto byte_at = [file = input_->pb](std::int64_t position) {
    return avio_seek(file, position, SEEK_SET) < 0 ? -1 : avio_r8(file);
  };
  // It follows the last frame, or else a last block such as a comment, which ends in a zero.
  const std::int64_t size = avio_size(input_->pb);
  return byte_at(position_) == kTrailer ||
         (byte_at(size - 2) == 0 && byte_at(size - 1) == kTrailer);
}

std::string Demuxer::shortfall() const {
  const AVInputFormat& format = *input_->iformat;
  if (av::is_any_of(format, "gif")) return has_gif_trailer() ? "" : "the file is cut short";

  // Edit lists and long last frames mislead about the length; these formats have surer signs.
  if (av::is_any_of(format, "matroska")) return {};
  if (av::is_any_of(format, "mov")) {
    const AVIndexEntry* last =
        avformat_index_get_entry(&video_, avformat_index_get_entries_count(&video_) - 1);
    const bool lacking = last != nullptr && last->pos + last->size > avio_size(input_->pb);
    return lacking ? "the file is cut short" : "";
  }

  if (input_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM) return {};
  // FFmpeg shrinks an AVI's duration to suit the file's size, but not its count of ticks.
  const Time declared =
      (av::is_any_of(format, "avi") ? av::time_of(video_.nb_frames, video_.time_base)
                                    : av::time_of(input_->duration, {1, AV_TIME_BASE}))
          .value_or(0s);
  if (furthest_ == 0s || furthest_ + kLengthSlack + usual_duration_ >= declared) return {};
  return fmt::format("it should last {:.2f} s", seconds_of(declared));
}

}  // namespace facesr
