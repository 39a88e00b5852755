#include "base/workers.hpp"

#include <omp.h>

#include <exception>
#include <future>
#include <mutex>
#include <vector>

#include "base/fail.hpp"
#include "base/interruption.hpp"

namespace facesr {
namespace {

void stop_if_interrupted() {
  Interruption* const interruption = Interruption::current();
  if (interruption != nullptr && interruption->poll()) fail(ErrorCode::cancelled, "cancelled");
}

}  // namespace

Workers::Workers(int threads, Progress progress)
    : threads_(threads > 0 ? threads : omp_get_num_procs()),
      idle_(std::make_shared<std::atomic<int>>(threads_ - 1)),
      progress_(std::move(progress)) {
  require(threads >= 0, "threads is {}, but must be 0 (every core) or more", threads);
}

Workers Workers::reporting_to(Progress progress) const {
  Workers copy = *this;
  copy.progress_ = std::move(progress);
  return copy;
}

bool Workers::borrow_thread() const {
  int idle = *idle_;
  while (idle > 0) {
    if (idle_->compare_exchange_weak(idle, idle - 1)) return true;
  }
  return false;
}

void Workers::for_each(std::size_t count, const Body& body) const {
  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto run = [&](std::size_t index) {
    try {
      stop_if_interrupted();
      body(static_cast<int>(index));
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };

  Interruption* const interruption = Interruption::current();
  std::vector<std::future<void>> helpers;
  for (std::size_t index = next++; index < count; index = next++) {
    while (index + helpers.size() + 1 < count && borrow_thread()) {
      helpers.push_back(std::async(std::launch::async, [&] {
        Interruption::current() = interruption;
        for (std::size_t other = next++; other < count; other = next++) run(other);
        ++*idle_;
      }));
    }
    run(index);
  }
  if (!helpers.empty()) {
    // While this thread only waits, the helpers' inner loops may have its share.
    ++*idle_;
    for (const std::future<void>& helper : helpers) {
      while (interruption != nullptr &&
             helper.wait_for(Interruption::kInterval) == std::future_status::timeout)
        interruption->poll();
    }
    helpers.clear();
    --*idle_;
  }
  if (failure) std::rethrow_exception(failure);
}

void Workers::for_each(std::string_view stage, std::size_t count, const Body& body) const {
  if (!progress_) return for_each(count, body);
  std::mutex mutex;
  double done = 0;
  report(stage, 0);
  for_each(count, [&](int index) {
    body(index);
    const std::lock_guard lock(mutex);
    report(stage, ++done / static_cast<double>(count));
  });
}

void Workers::report(std::string_view stage, double fraction) const {
  stop_if_interrupted();
  if (progress_ && !progress_(stage, fraction)) fail(ErrorCode::cancelled, "cancelled");
}

OneThreadScope::OneThreadScope() : previous_(omp_get_max_threads()) { omp_set_num_threads(1); }

OneThreadScope::~OneThreadScope() { omp_set_num_threads(previous_); }

}  // namespace facesr
