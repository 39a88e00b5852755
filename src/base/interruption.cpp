#include "base/interruption.hpp"

#include <utility>

namespace facesr {

Interruption::Interruption(std::function<bool()> wanted)
    : wanted_(std::move(wanted)), outer_(std::exchange(current(), this)) {}

Interruption::~Interruption() { current() = outer_; }

Interruption*& Interruption::current() {
  thread_local Interruption* governing = nullptr;
  return governing;
}

bool Interruption::poll() {
  if (!stopped_ && std::this_thread::get_id() == owner_ &&
      std::chrono::steady_clock::now() - asked_ >= kInterval) {
    stopped_ = wanted_();
    asked_ = std::chrono::steady_clock::now();
  }
  return stopped_;
}

}  // namespace facesr
