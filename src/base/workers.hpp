#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "facesr/progress.hpp"

namespace facesr {

class ThreadBudget;

/// A budget of threads for parallel loops, with the job's progress callback.
///
/// Loops nest, and copies share the budget: an inner loop takes whatever threads the outer ones
/// leave idle. No thread outlives its loop, so a process may fork between calls.
class Workers {
 public:
  using Body = std::function<void(int index)>;

  /// 0 threads means one per core.
  explicit Workers(int threads = 1, Progress progress = {});

  /// A budget for threads that are started elsewhere, such as a server's. Each takes a `Turn`.
  static Workers for_turns(int threads);
  class Turn;

  /// The same budget, reporting to another callback.
  Workers reporting_to(Progress progress) const;
  int threads() const { return threads_; }

  /// Runs `body` for each index. The first exception stops the loop and is rethrown.
  void for_each(std::size_t count, const Body& body) const;
  /// The same, as a named stage that reports its progress and can be cancelled.
  void for_each(std::string_view stage, std::size_t count, const Body& body) const;
  /// Throws if the callback cancels.
  void report(std::string_view stage, double fraction) const;

 private:
  int threads_;
  std::shared_ptr<ThreadBudget> budget_;
  Progress progress_;
};

/// Waits until this thread may work, and counts it as working for as long as it lives. Loops that
/// are running make room between their items.
class Workers::Turn {
 public:
  explicit Turn(const Workers& workers);
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  ThreadBudget& budget_;
};

/// Keeps oneDNN's OpenMP runtime on the calling thread for as long as it lives.
class OneThreadScope {
 public:
  OneThreadScope();
  ~OneThreadScope();
  OneThreadScope(const OneThreadScope&) = delete;
  OneThreadScope& operator=(const OneThreadScope&) = delete;

 private:
  int previous_;
};

}  // namespace facesr
