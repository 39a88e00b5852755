#include "base/workers.hpp"

#include <omp.h>

#include <exception>
#include <future>
#include <mutex>
#include <vector>

#include "base/fail.hpp"
#include "base/interruption.hpp"
#include "base/thread_budget.hpp"

namespace facesr {
namespace {

void stop_if_interrupted() {
  Interruption* const interruption = Interruption::current();
  if (interruption != nullptr && interruption->poll()) fail(ErrorCode::cancelled, "cancelled");
}

}  // namespace

Workers::Workers(int threads, Progress progress)
    : threads_(threads > 0 ? threads : omp_get_num_procs()),
      budget_(std::make_shared<ThreadBudget>(threads_ - 1)),
      progress_(std::move(progress)) {
  require(threads >= 0, "threads is {}, but must be 0 (every core) or more", threads);
}

Workers Workers::reporting_to(Progress progress) const {
  Workers copy = *this;
  copy.progress_ = std::move(progress);
  return copy;
}

Workers Workers::for_turns(int threads) {
  Workers workers(threads);
  workers.budget_->give();
  return workers;
}

Workers::Turn::Turn(const Workers& workers) : budget_(*workers.budget_) { budget_.take(); }

Workers::Turn::~Turn() { budget_.give(); }

void Workers::for_each(std::size_t count, const Body& body) const {
  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto run = [&](std::size_t index) {
    try {
      budget_->give_way();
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
    while (index + helpers.size() + 1 < count && budget_->try_take()) {
      helpers.push_back(std::async(std::launch::async, [&] {
        Interruption::current() = interruption;
        for (std::size_t other = next++; other < count; other = next++) run(other);
        budget_->give();
      }));
    }
    run(index);
  }
  if (!helpers.empty()) {
    // While this thread only waits, the helpers' inner loops may have its share.
    budget_->give();
    for (const std::future<void>& helper : helpers) {
      while (interruption != nullptr &&
             helper.wait_for(Interruption::kInterval) == std::future_status::timeout)
        interruption->poll();
    }
    helpers.clear();
    budget_->take_back();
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
