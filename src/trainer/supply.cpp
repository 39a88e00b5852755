#include "trainer/supply.hpp"

#include <unistd.h>

namespace facesr {
namespace {

/// How many other draws come between two uses of one, so that momentum has forgotten it.
constexpr std::int64_t kDrawsBetweenRepeats = 61;
/// Some draws take far longer than others, so the threads need a queue.
constexpr int kDrawsQueuedForAThread = 3;

}  // namespace

Supply::Supply(const Task& task, std::uint64_t seed, int repeats, int threads)
    : task_(task),
      seed_(seed),
      repeats_(repeats),
      parts_ahead_(kDrawsQueuedForAThread * threads * repeats),
      makers_(Workers::for_turns(std::max(threads, 1))) {}

std::int64_t Supply::draw_for(std::int64_t part) const {
  const std::int64_t newest = part / repeats_;
  return newest - part % repeats_ * kDrawsBetweenRepeats % (newest + 1);
}

void Supply::order(std::int64_t number) {
  if (draws_.contains(number)) return;
  const bool ahead = parts_ahead_ > 0;
  draws_[number] = std::async(ahead ? std::launch::async : std::launch::deferred, [=, this] {
    std::optional<Workers::Turn> turn;
    if (ahead) {
      // The thread that drives the GPU must never wait for a core. On Linux this lowers ours alone.
      std::ignore = nice(10);
      turn.emplace(makers_);
    }
    Random random(seed_, number);
    return task_.draw(number, random);
  });
}

std::shared_future<Exercise> Supply::for_part(std::int64_t part) {
  const std::int64_t oldest = part / repeats_ - (repeats_ - 1) * kDrawsBetweenRepeats;
  draws_.erase(draws_.begin(), draws_.lower_bound(oldest));
  for (int ahead = 0; ahead <= parts_ahead_; ++ahead) order(draw_for(part + ahead));
  return draws_.at(draw_for(part));
}

}  // namespace facesr
