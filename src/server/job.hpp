#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "server/order.hpp"

namespace facesr::server {

/// A finished file, which stays for as long as this does.
struct SavedFile {
  std::shared_ptr<const Shelf> shelf;
  std::filesystem::path path;
  std::string name;
  std::string command;
  std::vector<std::string> notes;
};

/// One order on its way to a result. Any thread may watch it or cancel it.
class Job {
 public:
  enum class State { queued, running, done, failed, cancelled };

  /// `request` is the client's own words for the order.
  Job(std::shared_ptr<const Upload> upload, Order order, Json request);
  virtual ~Job() = default;

  const Upload& upload() const { return *upload_; }
  const Order& order() const { return order_; }

  void run(const Workers& workers);
  void cancel();
  bool has_ended() const;
  /// Waits until the job has ended, or has changed since `revision`, or the time is up.
  void wait(std::chrono::duration<double> longest, std::optional<int> revision) const;
  Json describe() const;
  /// The command that writes the same file as `save` does.
  virtual std::string command_line(const Saving& how) const;

  /// These throw if the job has no such thing, or not yet.
  virtual Preview view(const Viewport& viewport) const;
  virtual Preview view_face(int face, int longest_side) const;
  virtual SavedFile save(const Saving& how, const Workers& workers) = 0;

 protected:
  virtual void work(const Workers& workers) = 0;
  /// What is left to do once the job is done, and its client need not wait for.
  virtual void tidy_up() {}

  /// Adds to what `describe` gives.
  void publish(const Json& fields);
  bool is_done() const;
  /// Throws, saying why, unless the job is done.
  void check_done() const;
  /// Runs one of the command line's jobs, and returns its record.
  static Record record_of(const std::function<void(const Listener&)>& job);

 private:
  bool hear(std::string_view stage, double fraction);
  /// The caller holds the lock.
  void announce();

  std::shared_ptr<const Upload> upload_;
  Order order_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  State state_ = State::queued;
  int revision_ = 0;
  std::chrono::steady_clock::time_point announced_;
  Json fields_;
};

}  // namespace facesr::server
