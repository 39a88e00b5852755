#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

namespace facesr {

/// Lets a caller stop all the parallel loops that its thread starts, however deeply they nest and
/// whether or not they report progress. Python needs this: only its main thread can see Ctrl-C.
class Interruption {
 public:
  /// Soon enough to feel immediate, and rare enough for a question that takes a lock.
  static constexpr std::chrono::milliseconds kInterval{50};

  /// `wanted` is asked only on this thread, and at most once in an interval.
  explicit Interruption(std::function<bool()> wanted);
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// The one that governs this thread, or null. A helper thread takes its parent's.
  static Interruption*& current();

  /// Whether the work should stop. Once true, it stays so.
  bool poll();

 private:
  std::function<bool()> wanted_;
  Interruption* outer_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point asked_ = std::chrono::steady_clock::now();
  std::atomic<bool> stopped_ = false;
};

}  // namespace facesr
