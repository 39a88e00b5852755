#pragma once

#include <future>
#include <map>

#include "trainer/task.hpp"

namespace facesr {

/// Hands out the exercise for each part of a run. That depends on the seed and the part alone.
class Supply {
 public:
  /// Each draw serves `repeats` parts, far apart. With no `threads` of its own, a draw is made by
  /// whoever first waits for it.
  Supply(const Task& task, std::uint64_t seed, int repeats, int threads);

  /// Parts must be asked for in order.
  std::shared_future<Exercise> for_part(std::int64_t part);

 private:
  std::int64_t draw_for(std::int64_t part) const;
  void order(std::int64_t number);

  const Task& task_;
  std::uint64_t seed_;
  int repeats_;
  int parts_ahead_;
  Workers makers_;
  std::map<std::int64_t, std::shared_future<Exercise>> draws_;
};

}  // namespace facesr
