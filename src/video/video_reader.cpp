#include "video/video_reader.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace facesr {
namespace {

using namespace std::chrono_literals;

/// Times are shown to the millisecond, so one that was copied may be this much too late.
constexpr Time kRounding = 500us;
/// A frame that is on show at the start of a range, and stays for longer than this, belongs to it.
constexpr Time kLongestLateStart = 250ms;
constexpr Time kNoEnd = 24h * 365 * 10;

Time time_from_seconds(double seconds) {
  return std::chrono::round<Time>(
      std::chrono::duration<double>(std::min(seconds, seconds_of(kNoEnd))));
}

/// Raw samples come in long packets, which can be cut anywhere.
void trim_samples(TimedPacket& timed, const AVCodecParameters& codec, Time length) {
  const int bytes = av_get_exact_bits_per_sample(codec.codec_id) / 8 * codec.ch_layout.nb_channels;
  if (bytes <= 0 || codec.sample_rate <= 0 || (timed.start >= 0s && length == kNoEnd)) return;
  const AVRational sample{1, codec.sample_rate};
  AVPacket& packet = *timed.packet;
  const auto index_at = [&](Time time) {
    return std::clamp<std::int64_t>(av::ticks_of(time - timed.start, sample), 0,
                                    packet.size / bytes);
  };
  const std::int64_t first = index_at(0s);
  const std::int64_t count = index_at(length) - first;
  packet.data += first * bytes;
  packet.size = static_cast<int>(count * bytes);
  timed.start = std::max<Time>(timed.start, 0s);
  timed.duration = av::time_of(count, sample).value_or(0s);
}

}  // namespace

VideoReader::VideoReader(std::filesystem::path path, const ClipOptions& options, Use use)
    : path_(std::move(path)),
      options_(options),
      use_(use),
      start_(time_from_seconds(options.start)),
      end_(options.end ? time_from_seconds(*options.end) - kRounding : kNoEnd) {
  open(0);
}

void VideoReader::open(int first_wanted) {
  decoder_.emplace(path_, start_, first_wanted, use_.keep_other_packets);
  upcoming_ = decoder_->next();
  if (decoder_->count() == 0) fail(ErrorCode::bad_picture, "none of its frames can be decoded");

  std::optional<DecodedFrame> first = take();
  for (; first; first = take()) {
    if (first->number < first_wanted && has_more()) continue;
    if (first->start >= start_ - kRounding) break;
    const Time left = first->start + first->duration - start_;
    if (left > (has_more() ? kLongestLateStart : kRounding)) {
      first->start = start_;
      first->duration = left;
      break;
    }
  }
  if (!first && upcoming_) {
    fail(ErrorCode::bad_picture, "its first frame comes at {:.3f} s, after the end of the range",
         seconds_of(upcoming_->start));
  }
  if (!first) {
    fail(ErrorCode::bad_picture, "it {} at {:.3f} s, before the start of the range",
         damage().empty() ? "ends" : "breaks off", seconds_of(decoder_->timeline().end()));
  }

  first_frame_ = first->number;
  zero_ = start_ > 0s ? first->start : 0s;
  converter_.emplace(*first, colour_of(*first->pixels, *decoder_), options_, use_.standard_colour);
  converting_.clear();
  convert(std::move(*first));
}

void VideoReader::skip_to(int frame) {
  if (frame > first_frame_) open(frame);
}

std::optional<DecodedFrame> VideoReader::take() {
  if (!has_more()) return std::nullopt;
  std::optional<DecodedFrame> frame = std::exchange(upcoming_, decoder_->next());
  if (upcoming_) frame->duration = upcoming_->start - frame->start;
  // The end of the range cuts a pause short, but no ordinary frame.
  const Time until_end = end_ + kRounding - frame->start;
  if (frame->duration > until_end + decoder_->demuxer().frame_duration())
    frame->duration = until_end;
  return frame;
}

void VideoReader::convert(DecodedFrame frame) {
  const Size needed = converter_->canvas_for(frame);
  const Size canvas = converter_->canvas();
  if (needed.width > canvas.width || needed.height > canvas.height) fail_for_growth(frame);
  converting_.push_back({frame.number, frame.start, frame.duration});
  converter_->push(frame);
  if (!has_more()) converter_->flush();
}

void VideoReader::fail_for_growth(const DecodedFrame& grown) {
  const Size before = converter_->canvas();
  const Size after = converter_->canvas_for(grown);
  Size canvas = before;
  const auto include = [&](Size size) {
    canvas = {std::max(canvas.width, size.width), std::max(canvas.height, size.height)};
  };
  include(after);
  while (const std::optional<DecodedFrame> frame = take()) {
    include(converter_->canvas_for(*frame));
    decoder_->others().clear();
  }
  throw FramesGrow(
      fmt::format(
          "its frames change from {0}x{1} to {2}x{3} at frame {4}; take one part at a time, "
          "with --end {5:.3f} or --start {5:.3f}",
          before.width, before.height, after.width, after.height, grown.number,
          seconds_of(grown.start)),
      canvas);
}

std::optional<Frame> VideoReader::next() {
  std::optional<Image> image = converter_->pull();
  for (; !image; image = converter_->pull()) {
    std::optional<DecodedFrame> frame = take();
    ended_ = !frame;
    if (ended_) return std::nullopt;
    convert(std::move(*frame));
  }
  const auto [number, start, duration] = converting_.front();
  converting_.pop_front();
  timing_ = {start - zero_, duration};
  return Frame{std::move(*image), seconds_of(start), number};
}

std::optional<Time> VideoReader::length() const {
  if (!options_.end) return std::nullopt;
  return end_ + kRounding - zero_;
}

std::vector<TimedPacket> VideoReader::take_other_packets() {
  const Time shown = timing_.start + timing_.duration;
  // Sound ends with the last frame, unless the frames ran out before the range did.
  const Time length = ended_ && upcoming_ ? shown : this->length().value_or(kNoEnd);
  if (ended_) decoder_->read_others_until(zero_ + length);

  std::vector<TimedPacket> taken;
  std::deque<TimedPacket>& others = decoder_->others();
  for (; !others.empty(); others.pop_front()) {
    TimedPacket& timed = others.front();
    const Time start = timed.start - zero_;
    const AVCodecParameters& codec = *container().streams[timed.packet->stream_index]->codecpar;
    const bool sound = codec.codec_type == AVMEDIA_TYPE_AUDIO;
    if (!ended_ && (start > shown || (sound && start + timed.duration > length))) break;
    if (start >= length) continue;
    timed.start = start;
    if (sound) {
      trim_samples(timed, codec, length);
    } else {
      timed.duration = std::min(timed.duration, length - start);
    }
    if (timed.packet->size > 0) taken.push_back(std::move(timed));
  }
  return taken;
}

std::vector<std::string> VideoReader::notes() const {
  std::vector<std::string> notes = converter_->notes();
  if (decoder_->began_between_key_frames() && first_frame_ == 0)
    notes.emplace_back("it begins between key frames, so its first frames are missing or garbled");
  return notes;
}

int VideoReader::expected_frames() const {
  const Time length =
      av::time_of(stream().duration, stream().time_base)
          .value_or(av::time_of(container().duration, {1, AV_TIME_BASE}).value_or(0s));
  const AVRational rate = stream().avg_frame_rate;
  const double frames = rate.num > 0 && rate.den > 0
                            ? seconds_of(length) * av_q2d(rate)
                            : seconds_of(length) / seconds_of(decoder_->demuxer().frame_duration());
  return static_cast<int>(std::clamp(std::round(frames), 0.0, 1e9));
}

double VideoReader::fraction_read() const {
  const AVFormatContext& file = container();
  const Time whole = av::time_of(file.duration, {1, AV_TIME_BASE}).value_or(0s) - zero_;
  const Time all = whole > 0s ? std::min(whole, length().value_or(whole)) : length().value_or(0s);
  const double fraction =
      all > 0s ? seconds_of(timing_.start) / seconds_of(all)
               : static_cast<double>(avio_tell(file.pb)) / static_cast<double>(avio_size(file.pb));
  return std::clamp(fraction, 0.0, 1.0);
}

}  // namespace facesr
