#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace facesr {

/// Lends each running worker a private, reusable context, such as a network with its buffers.
template <class Context>
class ContextPool {
 public:
  /// An idle context, or a new one made from `args`. It returns when the pointer is dropped.
  template <class... Args>
  auto lend(const Args&... args) {
    const auto give_back = [this](Context* context) {
      const std::lock_guard lock(mutex_);
      idle_.emplace_back(context);
    };
    std::unique_ptr<Context> context = take_idle();
    if (!context) context = std::make_unique<Context>(args...);
    return std::unique_ptr<Context, decltype(give_back)>(context.release(), give_back);
  }

 private:
  std::unique_ptr<Context> take_idle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Context> context = std::move(idle_.back());
    idle_.pop_back();
    return context;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Context>> idle_;
};

}  // namespace facesr
