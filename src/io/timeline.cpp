#include "io/timeline.hpp"

#include <algorithm>
#include <tuple>

namespace facesr {
namespace {

using namespace std::chrono_literals;

/// FFmpeg too takes a smaller step back for jitter, which later frames make up for.
constexpr Time kJitter = 100ms;
/// Muxers store what is shown together less than this far apart.
constexpr Time kInterleave = 1500ms;
/// More than a packet can be waiting on.
constexpr std::size_t kSettingsKept = 32;

}  // namespace

void Timeline::set_clock(Time clock) {
  Time begin = end_;
  if (!last_) {
    const Time head_start = clock - sound_start_.value_or(clock);
    if (head_start > 0s && head_start <= longest_gap_) begin = head_start;
  }
  if (settings_.empty()) origin_ = clock - begin;
  if (settings_.size() == kSettingsKept) settings_.erase(settings_.begin());
  settings_.push_back({begin - clock, end_, end_});
}

Time Timeline::lead(std::optional<Time> clock, Time duration) {
  Time time = end_;
  // A clock that ticks more slowly than the frames come says nothing when it repeats itself.
  if (clock && (settings_.empty() || *clock != last_clock_)) {
    if (settings_.empty() || *clock < last_clock_ - kJitter ||
        *clock + settings_.back().shift > std::max(end_, heard_) + longest_gap_) {
      set_clock(*clock);
    }
    last_clock_ = *clock;
    time = *clock + settings_.back().shift;
  }
  if (last_ && time <= *last_) time = *last_ + std::max(duration / 2, 1ns);
  last_ = time;
  end_ = time + duration;
  if (!settings_.empty()) settings_.back().end = end_;
  return time;
}

Time Timeline::hear(std::optional<Time> clock) {
  const Time now = std::max(end_, heard_);
  if (clock && !settings_.empty()) {
    const Time time = *clock + settings_.back().shift;
    if (time <= now + kInterleave) heard_ = std::max(heard_, time);
  }
  return now;
}

bool Timeline::can_follow(Time arrival) const { return end_ >= arrival + kInterleave; }

Time Timeline::follow(int stream, std::optional<Time> clock, Time duration, Time arrival) {
  Follower& follower = followers_[stream];
  Time time = follower.end;
  if (clock && !settings_.empty()) {
    // Joined recordings may share their readings. A setting is ruled out by where the packet was
    // stored, then by the stream's own order, and only then by the frames that it stamped.
    const auto misfit = [&](const Setting& setting) {
      const Time there = *clock + setting.shift;
      const bool steps_back = follower.last && there < *follower.last - kJitter;
      const Time outside = there - std::clamp(there, setting.begin, setting.end);
      return std::tuple(std::chrono::abs(there - arrival) > kInterleave, steps_back,
                        std::chrono::abs(outside), std::chrono::abs(there - follower.end));
    };
    const Time stamped = *clock + std::ranges::min(settings_, {}, misfit).shift;
    const bool own_clock_leapt = std::chrono::abs(stamped - arrival) > longest_gap_;
    if (!own_clock_leapt) time = stamped;
  }
  follower = {time, time + duration};
  return time;
}

}  // namespace facesr
