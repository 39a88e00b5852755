#include "video/frame_group.hpp"

#include <algorithm>

#include <vector>

namespace facesr {
namespace {

/// Some streams have one key frame only, and cannot be held until the next.
constexpr std::int64_t kLargestGroupBytes = 128 << 20;

/// Frames are stored out of order, so their readings are sorted, though not across a step back.
void stamp_as_shown(const Demuxer& demuxer, std::span<const AVPacket*> frames, FrameGroup& group) {
  const auto steps_back = [](const AVPacket* a, const AVPacket* b) {
    return b->dts != AV_NOPTS_VALUE && b->dts < a->dts;
  };
  for (auto first = frames.begin(); first != frames.end();) {
    auto last = std::adjacent_find(first, frames.end(), steps_back);
    if (last != frames.end()) ++last;
    std::ranges::sort(first, last, {}, &AVPacket::pts);
    first = last;
  }
  for (const AVPacket* frame : frames)
    group.stamps.push_back({demuxer.clock_of(*frame), demuxer.frame_duration(frame->duration)});
}

/// Where readings for showing are missing, those for decoding run ahead of them by a fixed count.
void stamp_as_decoded(const Demuxer& demuxer, std::span<const AVPacket*> frames,
                      FrameGroup& group) {
  const Time delay = demuxer.stamps_showing()
                         ? demuxer.video().codecpar->video_delay * demuxer.frame_duration()
                         : Time{};
  for (const AVPacket* frame : frames) {
    std::optional<Time> clock = av::time_of(frame->dts, demuxer.video().time_base);
    if (clock) *clock += delay;
    group.stamps.push_back({clock, demuxer.frame_duration(frame->duration)});
  }
}

}  // namespace

FrameGroup read_frame_group(Demuxer& demuxer) {
  FrameGroup group;
  FrameCounter counter(demuxer);
  std::vector<const AVPacket*> frames;
  bool has_key = false;
  for (std::int64_t bytes = 0; bytes < kLargestGroupBytes;) {
    Demuxer::Read read = demuxer.read();
    const AVPacket* packet = read.packet.get();
    const bool begins_frame = packet != nullptr && counter.begins_frame(*packet);
    const bool key = packet != nullptr && demuxer.is_key_frame(*packet);
    if (begins_frame && key && has_key) {
      group.next_key = {demuxer.clock_of(*packet), demuxer.frame_duration(packet->duration)};
      std::deque<Demuxer::Read> ahead;
      ahead.push_back(std::move(read));
      demuxer.put_back(std::move(ahead));
      break;
    }
    group.reads.push_back(std::move(read));
    if (packet == nullptr) break;
    if (begins_frame) frames.push_back(packet);
    has_key = has_key || key;
    bytes += packet->size + static_cast<int>(sizeof *packet);
  }
  const auto is_stamped = [](const AVPacket* frame) { return frame->pts != AV_NOPTS_VALUE; };
  if (std::ranges::all_of(frames, is_stamped)) {
    stamp_as_shown(demuxer, frames, group);
  } else {
    stamp_as_decoded(demuxer, frames, group);
  }
  return group;
}

bool FrameCounter::begins_frame(const AVPacket& packet) {
  if (!demuxer_.is_video(packet) || (packet.flags & AV_PKT_FLAG_DISCARD) != 0) return false;
  // Interlaced H.264 may store each field by itself, and such a packet lasts half a frame.
  const AVCodecParameters& codec = *demuxer_.video().codecpar;
  const bool field = codec.codec_id == AV_CODEC_ID_H264 &&
                     codec.field_order > AV_FIELD_PROGRESSIVE &&
                     demuxer_.frame_duration(packet.duration) * 4 < demuxer_.frame_duration() * 3;
  const bool second = field && awaits_second_field_;
  awaits_second_field_ = field && !second;
  return !second;
}

}  // namespace facesr
