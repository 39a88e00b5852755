#include "io/timeline.hpp"

#include <gtest/gtest.h>

#include <deque>

#include "base/random.hpp"

namespace facesr {
namespace {

using namespace std::chrono_literals;

constexpr Time kLongestGap = 10s;

Time time_between(Random& random, Time low, Time high) {
  return low + 1ms * random.below((high - low) / 1ms);
}

/// A packet as it is stored, with the time at which it is truly shown.
struct Stored {
  bool frame;
  std::optional<Time> clock;
  Time duration;
  Time truth;
};

/// Pieces joined end to end, each with its clock set anew, and with pauses and missing readings.
/// The sound is stored up to half a second away from its frames.
std::vector<Stored> joined_recording(Random& random) {
  const Time period = time_between(random, 8ms, 200ms);
  const Time skew = time_between(random, -500ms, 500ms);
  std::vector<Stored> stored;
  Time now = 0s;
  Time offset = time_between(random, -60s, 24h * 20);
  for (int piece = random.below(5); piece >= 0; --piece) {
    const Time begin = now;
    std::vector<Stored> packets;
    for (const Time end = begin + time_between(random, 2s, 8s); now < end; now += period) {
      const bool pause = now > begin && random.chance(0.01F);
      if (pause) now += time_between(random, 0s, 3 * kLongestGap);
      const bool stamped = now == begin || pause || now + period >= end || random.chance(0.8F);
      packets.push_back({true, stamped ? std::optional(now + offset) : std::nullopt, period, now});
    }
    for (Time sound = begin; sound + 20ms <= now; sound += 20ms)
      packets.push_back({false, sound + offset, 20ms, sound});
    std::ranges::stable_sort(packets, {}, [&](const Stored& packet) {
      return packet.frame ? packet.truth : packet.truth + skew;
    });
    stored.append_range(packets);
    offset += random.chance(0.3F)   ? begin - now
              : random.chance(0.5F) ? -time_between(random, 2s, 10h)
                                    : time_between(random, kLongestGap + 1s, 10h);
  }
  return stored;
}

}  // namespace

TEST(Timeline, AnyStartGapOrStepBackGivesTheTrueTimesWithSoundInStep) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Timeline timeline(kLongestGap);
    std::deque<std::pair<Stored, Time>> waiting;
    const auto follow = [&] {
      const auto [sound, arrival] = waiting.front();
      waiting.pop_front();
      return timeline.follow(1, sound.clock, sound.duration, arrival) - sound.truth;
    };
    Time duration = 0s;
    for (const Stored& packet : joined_recording(random)) {
      if (packet.frame) {
        ASSERT_EQ(timeline.lead(packet.clock, packet.duration).count(), packet.truth.count());
        duration = packet.truth + packet.duration;
      } else {
        waiting.emplace_back(packet, timeline.hear(packet.clock));
      }
      while (!waiting.empty() && timeline.can_follow(waiting.front().second))
        ASSERT_EQ(follow().count(), 0);
    }
    while (!waiting.empty()) ASSERT_EQ(follow().count(), 0);
    EXPECT_EQ(timeline.end(), duration);
  }
}

TEST(Timeline, TimesRiseFromZeroWhateverTheClockReads) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Time wander = std::array<Time, 4>{2ms, 100ms, 20s, 100h}[seed % 4];
    Timeline timeline(kLongestGap);
    Time clock = time_between(random, -100h, 100h);
    Time last = timeline.lead(clock, 40ms);
    EXPECT_EQ(last, 0s);
    for (int frame = 1; frame < 200; ++frame) {
      clock += time_between(random, -wander, wander);
      const Time time =
          timeline.lead(random.chance(0.9F) ? std::optional(clock) : std::nullopt, 40ms);
      ASSERT_GT(time, last);
      ASSERT_LE(time, last + 40ms + kLongestGap);
      last = time;
    }
  }
}

TEST(Timeline, AClockThatTicksInWholeSecondsStillSpacesTheFrames) {
  Timeline timeline(kLongestGap);
  for (int frame = 0; frame < 100; ++frame)
    EXPECT_EQ(timeline.lead(1h + frame / 25 * 1s, 40ms), frame * 40ms);
}

TEST(Timeline, SoundThatStartsFirstSetsTheOriginUnlessItsClockIsUnrelated) {
  EXPECT_EQ(Timeline(kLongestGap, 1h).lead(1h + 300ms, 40ms), 300ms);
  Timeline unrelated(kLongestGap, 1h);
  EXPECT_EQ(unrelated.lead(5h, 40ms), 0s);
  EXPECT_EQ(unrelated.follow(1, 1h, 20ms, 0s), 0s);
  EXPECT_EQ(unrelated.follow(1, 1h + 20ms, 20ms, 0s), 20ms);
}

}  // namespace facesr
