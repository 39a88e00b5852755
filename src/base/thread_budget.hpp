#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace facesr {

/// Counts the threads that may still start work. Those that wait for a place get one in turn.
class ThreadBudget {
 public:
  explicit ThreadBudget(int idle) : idle_(idle) {}

  /// False if no place is free, or another thread is waiting for one.
  bool try_take() { return waiting_ == 0 && claim(); }
  void take();
  /// Never waits, since others may be waiting for this thread's result. The budget is then
  /// overdrawn until the next thread gives way.
  void take_back() { --idle_; }
  void give();
  /// Lets the threads that are waiting go first.
  void give_way();

 private:
  bool claim();

  std::atomic<int> idle_;
  std::atomic<int> waiting_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t ticket_served_ = 0;
};

}  // namespace facesr
