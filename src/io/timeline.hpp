#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

namespace facesr {

using Time = std::chrono::nanoseconds;

inline double seconds_of(Time time) { return std::chrono::duration<double>(time).count(); }

/// Turns the readings of a recording's clock, which may start anywhere, leap and step back, into
/// times that rise from 0. The frames lead, and the other streams follow them in step.
class Timeline {
 public:
  /// A leap of more than `longest_gap` that no stream fills is a new setting of the clock, not a
  /// pause. Time 0 is the first frame, or `sound_start` if that comes a little before it.
  explicit Timeline(Time longest_gap, std::optional<Time> sound_start = std::nullopt)
      : longest_gap_(longest_gap), sound_start_(sound_start) {}

  /// The time of the next frame that is shown, which is always later than the last one's.
  Time lead(std::optional<Time> clock, Time duration);

  /// Notes a packet of another stream as it is read, and returns its `arrival` for `follow`.
  Time hear(std::optional<Time> clock);
  /// Whether the frames have gone far enough to tell under which setting such a packet was stamped.
  bool can_follow(Time arrival) const;
  /// The time of the next packet of `stream`.
  Time follow(int stream, std::optional<Time> clock, Time duration, Time arrival);

  /// Where the latest frame ends.
  Time end() const { return end_; }
  /// What the clock read at time 0. It is known from the first frame on.
  Time origin() const { return origin_; }

 private:
  /// A stretch of time in which the clock ran steadily.
  struct Setting {
    /// A time less the clock's reading.
    Time shift;
    Time begin;
    Time end;
  };

  struct Follower {
    std::optional<Time> last;
    Time end{};
  };

  void set_clock(Time clock);

  Time longest_gap_;
  std::optional<Time> sound_start_;
  Time origin_{};
  /// The latest few, oldest first.
  std::vector<Setting> settings_;
  Time last_clock_{};
  std::optional<Time> last_;
  Time end_{};
  /// How far the other streams have run without a break.
  Time heard_{};
  std::map<int, Follower> followers_;
};

}  // namespace facesr
