#pragma once

#include <deque>
#include <thread>

#include "server/job.hpp"

namespace facesr::server {

/// Runs jobs one after another, which bounds their memory. Lanes take turns at the threads.
class Lane {
 public:
  static constexpr int kMostWaiting = 100;

  /// `prepare` runs at once, before any job.
  explicit Lane(Workers workers, std::function<void(const Workers&)> prepare = {});

  /// Throws if too many are waiting.
  void add(std::shared_ptr<Job> job);
  /// Lets go of the waiting jobs that were cancelled.
  void sweep();
  bool is_busy() const;

 private:
  void run(const std::stop_token& stop);

  Workers workers_;
  mutable std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::shared_ptr<Job>> waiting_;
  bool working_ = false;
  std::jthread thread_;
};

}  // namespace facesr::server
