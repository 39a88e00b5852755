#include "video/decoder.hpp"

#include <algorithm>

#include <array>
#include <cstring>

#include "base/fail.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

using namespace std::chrono_literals;

/// Decoding starts at least this early: stored order strays from shown order by up to 16 frames,
/// and sound needs a run-up.
constexpr int kRunUpFrames = 16;
constexpr Time kRunUp = 1s;
/// Once this many frames have come out of a decoder, it is past those that it cannot decode.
constexpr int kFramesToSettle = 2;

constexpr std::array kRememberedSideData{
    AV_FRAME_DATA_DISPLAYMATRIX,    AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
    AV_FRAME_DATA_A53_CC,           AV_FRAME_DATA_CONTENT_LIGHT_LEVEL,
    AV_FRAME_DATA_DYNAMIC_HDR_PLUS, AV_FRAME_DATA_ICC_PROFILE};

Orientation orientation_of(std::span<const std::uint8_t> display_matrix) {
  // A pixel (x, y) is shown at (x m[0] + y m[3], x m[1] + y m[4]).
  std::array<std::int32_t, 9> m{};
  if (display_matrix.size() < sizeof m) return {};
  std::memcpy(m.data(), display_matrix.data(), sizeof m);
  const bool transposed = std::abs(std::int64_t{m[1]}) > std::abs(std::int64_t{m[0]});
  return {transposed, m[transposed ? 3 : 0] < 0, m[transposed ? 1 : 4] < 0};
}

/// FLV and MP4 give a codec's parameters once, beside the first packet that they apply to.
std::span<const std::uint8_t> new_parameters_in(const AVPacket& packet) {
  std::size_t size = 0;
  const std::uint8_t* data = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
  return {data, size};
}

/// Leads `timeline` by the group's frames, and calls `on_other` with each other packet in its turn.
template <class Group, class OnOther>
void replay(Group& group, const Demuxer& demuxer, Timeline& timeline, const OnOther& on_other) {
  auto stamp = group.stamps.begin();
  for (auto& read : group.reads) {
    if (!demuxer.is_video(*read.packet)) {
      on_other(read.packet);
    } else if (stamp != group.stamps.end()) {
      timeline.lead(stamp->clock, stamp->duration);
      ++stamp;
    }
  }
}

}  // namespace

Decoder::Decoder(const std::filesystem::path& path, Time time, int frame, bool keep_other_packets)
    : demuxer_(path),
      timeline_(demuxer_.make_timeline()),
      keep_others_(keep_other_packets),
      wanted_from_(time - kRunUp) {
  const AVCodecParameters& video = *demuxer_.video().codecpar;
  check_enlargeable({video.width, video.height}, 3, 1);
  codec_ = av::open_decoder(demuxer_.video());
  if (!codec_)
    fail(ErrorCode::bad_picture, "FFmpeg cannot decode its video ({})", av::codec_name(video));
  if (time > 0s || frame > 0) skip_before(time, frame);
}

void Decoder::skip_before(Time time, int frame) {
  const Time latest_time = time - std::max(kRunUp, kRunUpFrames * demuxer_.frame_duration());
  const int latest_frame = frame - kRunUpFrames;
  const auto can_skip = [&](const FrameGroup& group) {
    if (!group.next_key) return false;
    if (count_ + std::ssize(group.stamps) <= latest_frame) return true;
    Timeline trial = timeline_;
    replay(group, demuxer_, trial,
           [&](const av::Packet& packet) { trial.hear(demuxer_.clock_of(*packet)); });
    return trial.lead(group.next_key->clock, group.next_key->duration) <= latest_time;
  };

  FrameGroup group = read_frame_group(demuxer_);
  // Frames that could never be decoded have no numbers.
  group.stamps.erase(group.stamps.begin(), group.stamps.begin() + count_lost_frames(group));
  if (can_skip(group)) {
    pass(std::move(group));
    if (const auto before = demuxer_.seek(latest_time + timeline_.origin(), latest_frame)) {
      count_ = *before;
      waiting_.clear();
      others_.clear();
    }
    for (group = read_frame_group(demuxer_); can_skip(group); group = read_frame_group(demuxer_))
      pass(std::move(group));
    restate_parameters(group);
    const int lost = count_lost_frames(group);
    for (int i = 0; i < lost; ++i) timeline_.lead(group.stamps[i].clock, group.stamps[i].duration);
    count_ += lost;
    settled_at_ = count_ + kFramesToSettle;
  }
  demuxer_.put_back(std::move(group.reads));
}

int Decoder::count_lost_frames(const FrameGroup& group) {
  FrameCounter counter(demuxer_);
  // Flushing does not make every decoder forget, so the trial has its own.
  const av::Codec trial = av::open_decoder(demuxer_.video());
  const av::FramePtr frame(av_frame_alloc());
  int sent = 0;
  int received = 0;
  const auto send = [&](const AVPacket* packet) {
    avcodec_send_packet(trial.get(), packet);
    for (; avcodec_receive_frame(trial.get(), frame.get()) >= 0; ++received)
      remember_side_data(*frame);
  };
  for (const auto& [packet, fault] : group.reads) {
    if (!packet || !demuxer_.is_video(*packet)) continue;
    if (counter.begins_frame(*packet)) {
      if (received >= kFramesToSettle) break;
      ++sent;
    }
    send(packet.get());
  }
  // H.264's decoder would withhold good frames here, that only further packets show to be good.
  trial->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
  send(nullptr);
  return std::max(0, sent - received);
}

void Decoder::restate_parameters(FrameGroup& group) const {
  const auto key = std::ranges::find_if(group.reads, [&](const Demuxer::Read& read) {
    return read.packet && demuxer_.is_video(*read.packet);
  });
  if (skipped_parameters_.empty() || key == group.reads.end() ||
      !new_parameters_in(*key->packet).empty()) {
    return;
  }
  std::uint8_t* side = av_packet_new_side_data(key->packet.get(), AV_PKT_DATA_NEW_EXTRADATA,
                                               skipped_parameters_.size());
  if (side == nullptr) throw std::bad_alloc();
  std::ranges::copy(skipped_parameters_, side);
}

void Decoder::pass(FrameGroup group) {
  for (const auto& [packet, fault] : group.reads) {
    const auto parameters = new_parameters_in(*packet);
    if (demuxer_.is_video(*packet) && !parameters.empty())
      skipped_parameters_.assign(parameters.begin(), parameters.end());
  }
  replay(group, demuxer_, timeline_, [&](av::Packet& packet) { hold(std::move(packet)); });
  count_ += static_cast<int>(group.stamps.size());
  release_others(/*all=*/false);
}

std::optional<DecodedFrame> Decoder::next() {
  av::FramePtr frame(av_frame_alloc());
  while (true) {
    const int status = avcodec_receive_frame(codec_.get(), frame.get());
    if (status >= 0) return accept(std::move(frame));
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && flushed_)) return std::nullopt;
    if (status == AVERROR(EAGAIN)) {
      feed();
    } else if (count_ >= settled_at_) {
      note_damage(av::describe(status));
    }
  }
}

void Decoder::feed() {
  auto [packet, fault] = demuxer_.read();
  if (!fault.empty()) note_damage(fault);
  if (packet && !demuxer_.is_video(*packet)) return hold(std::move(packet));
  // An empty packet, which stands for a repeated frame, would end the decoding.
  if (packet && packet->size == 0) return;
  flushed_ = !packet;
  has_key_frame_ = has_key_frame_ || (packet && demuxer_.is_key_frame(*packet));
  const bool orphan = packet && !has_key_frame_ && count_ == 0;
  began_between_key_frames_ = began_between_key_frames_ || orphan;
  const int status = avcodec_send_packet(codec_.get(), packet.get());
  if (status < 0 && !orphan && count_ >= settled_at_) note_damage(av::describe(status));
}

DecodedFrame Decoder::accept(av::FramePtr frame) {
  const bool corrupt =
      frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
  if (corrupt && has_key_frame_ && count_ >= settled_at_) note_damage("a frame is corrupt");
  remember_side_data(*frame);
  auto matrix = side_data(AV_FRAME_DATA_DISPLAYMATRIX);
  if (matrix.empty()) matrix = av::side_data(demuxer_.video(), AV_PKT_DATA_DISPLAYMATRIX);

  std::optional<Time> clock = av::time_of(frame->best_effort_timestamp, demuxer_.video().time_base);
  // Such a frame has the reading of the later packet that made the decoder give it up.
  if (clock && !demuxer_.stamps_showing())
    *clock -= codec_->has_b_frames * demuxer_.frame_duration();
  const Time duration = demuxer_.frame_duration(av::duration_of(*frame));
  const Time start = timeline_.lead(clock, duration);
  release_others(/*all=*/false);
  const AVRational aspect = demuxer_.aspect_of(*frame);
  return {std::move(frame), orientation_of(matrix), aspect, count_++, start, duration};
}

void Decoder::remember_side_data(const AVFrame& frame) {
  for (const AVFrameSideDataType type : kRememberedSideData) {
    if (const AVFrameSideData* side = av_frame_get_side_data(&frame, type))
      side_data_[type].assign(side->data, side->data + side->size);
  }
}

std::span<const std::uint8_t> Decoder::side_data(AVFrameSideDataType type) const {
  const auto found = side_data_.find(type);
  if (found == side_data_.end()) return {};
  return found->second;
}

void Decoder::read_others_until(Time time) {
  while (!flushed_ && !timeline_.can_follow(time + kRunUp)) {
    av::Packet packet = demuxer_.read().packet;
    flushed_ = !packet;
    if (packet && demuxer_.is_video(*packet)) {
      timeline_.lead(std::nullopt, demuxer_.frame_duration(packet->duration));
    } else if (packet) {
      hold(std::move(packet));
    }
  }
  release_others(/*all=*/true);
}

void Decoder::hold(av::Packet packet) {
  const Time arrival = timeline_.hear(demuxer_.clock_of(*packet));
  if (keep_others_) waiting_.push_back({std::move(packet), arrival});
}

void Decoder::release_others(bool all) {
  while (!waiting_.empty() && (all || timeline_.can_follow(waiting_.front().arrival))) {
    auto [packet, arrival] = std::move(waiting_.front());
    waiting_.pop_front();
    const AVRational unit = demuxer_.container().streams[packet->stream_index]->time_base;
    const Time duration =
        std::clamp<Time>(av::time_of(packet->duration, unit).value_or(0s), 0s, 24h);
    const Time start =
        timeline_.follow(packet->stream_index, demuxer_.clock_of(*packet), duration, arrival);
    if (start + duration >= wanted_from_) others_.push_back({std::move(packet), start, duration});
  }
}

void Decoder::note_damage(std::string_view cause) {
  if (!damage_.empty()) return;
  damage_ = fmt::format("it breaks near frame {}, at {:.2f} s ({})", count_,
                        seconds_of(timeline_.end()), cause);
}

}  // namespace facesr
