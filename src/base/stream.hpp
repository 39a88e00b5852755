#pragma once

#include <condition_variable>
#include <mutex>

#include "base/workers.hpp"

namespace facesr {

/// Passes items through three stages, `width` at a time, until `read` gives an empty optional.
/// `read` and `write` each see one item at a time, in order; `work` sees several at once.
/// The first exception stops the stream and is rethrown.
template <class Read, class Work, class Write>
void stream_in_order(const Workers& workers, int width, const Read& read, const Work& work,
                     const Write& write) {
  std::mutex reading;
  std::int64_t read_count = 0;
  bool ended = false;
  std::mutex writing;
  std::condition_variable turn_passed;
  std::int64_t written_count = 0;
  std::atomic<bool> failed = false;

  const auto pass_one = [&] {
    std::unique_lock reader(reading);
    if (ended || failed) return false;
    ended = true;  // Unless `read` returns an item.
    auto item = read();
    if (!item) return false;
    ended = false;
    const std::int64_t turn = read_count++;
    reader.unlock();

    work(*item);

    std::unique_lock writer(writing);
    turn_passed.wait(writer, [&] { return failed || written_count == turn; });
    if (failed) return false;
    write(*item);
    ++written_count;
    turn_passed.notify_all();
    return true;
  };
  workers.for_each(width, [&](int) {
    try {
      while (pass_one()) {
      }
    } catch (...) {
      const std::lock_guard lock(writing);
      failed = true;
      turn_passed.notify_all();
      throw;
    }
  });
}

}  // namespace facesr
