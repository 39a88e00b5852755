#include "base/thread_budget.hpp"

namespace facesr {

bool ThreadBudget::claim() {
  int idle = idle_;
  while (idle > 0) {
    if (idle_.compare_exchange_weak(idle, idle - 1)) return true;
  }
  return false;
}

void ThreadBudget::take() {
  std::unique_lock lock(mutex_);
  const std::uint64_t ticket = next_ticket_++;
  ++waiting_;
  changed_.wait(lock, [&] { return ticket == ticket_served_ && claim(); });
  --waiting_;
  ++ticket_served_;
  changed_.notify_all();
}

void ThreadBudget::give() {
  ++idle_;
  if (waiting_ == 0) return;
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
}

void ThreadBudget::give_way() {
  if (waiting_ == 0 && idle_ >= 0) return;
  give();
  take();
}

}  // namespace facesr
