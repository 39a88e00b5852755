#include "server/lane.hpp"

#include <malloc.h>

#include "server/refusal.hpp"

namespace facesr::server {

Lane::Lane(Workers workers, std::function<void(const Workers&)> prepare)
    : workers_(std::move(workers)),
      thread_([this, prepare = std::move(prepare)](const std::stop_token& stop) {
        if (prepare) {
          const Workers::Turn turn(workers_);
          prepare(workers_.reporting_to({}));
        }
        run(stop);
      }) {}

void Lane::add(std::shared_ptr<Job> job) {
  const std::lock_guard lock(mutex_);
  if (std::ssize(waiting_) >= kMostWaiting)
    refuse(Status::too_many, "{} jobs are waiting already; ask again when some are done",
           kMostWaiting);
  waiting_.push_back(std::move(job));
  added_.notify_one();
}

void Lane::sweep() {
  const std::lock_guard lock(mutex_);
  std::erase_if(waiting_, [](const std::shared_ptr<Job>& job) { return job->has_ended(); });
}

bool Lane::is_busy() const {
  const std::lock_guard lock(mutex_);
  return working_ || !waiting_.empty();
}

void Lane::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    std::shared_ptr<Job> job = std::move(waiting_.front());
    waiting_.pop_front();
    working_ = true;
    lock.unlock();
    {
      const Workers::Turn turn(workers_);
      job->run(workers_);
    }
    job.reset();
    // A server that is left open should not hold what its largest job needed.
    ::malloc_trim(0);
    lock.lock();
    working_ = false;
  }
}

}  // namespace facesr::server
