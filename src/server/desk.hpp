#pragma once

#include "server/lane.hpp"
#include "server/studio.hpp"

namespace facesr::server {

/// All that clients have sent and asked for, by number. It knows nothing of HTTP.
class Desk {
 public:
  static constexpr int kMostFiles = 1000;
  static constexpr int kMostJobs = 5000;

  Desk(Storage& storage, int threads, const VideoSupport* video);

  /// The build, the limits and how much is used.
  Json describe() const;
  const Storage& storage() const { return storage_; }
  /// For work outside a job, which must take a `Workers::Turn`.
  const Workers& workers() const { return workers_; }
  bool is_busy() const;
  /// Cancels everything, and refuses more.
  void close();

  /// Each returns the new entry's description, with its "id".
  Json add_file(std::string_view name, std::optional<int> page, const Upload::Source& source);
  Json add_job(const Json& request);

  /// These throw if there is no such entry.
  std::shared_ptr<const Upload> file(int id) const;
  std::shared_ptr<Job> job(int id) const;
  /// A file takes its jobs with it, and a job that has not ended is cancelled.
  void remove_file(int id);
  void remove_job(int id);

  Json describe_files() const;
  Json describe_jobs() const;
  Frame frame(int file, int number, bool deinterlace);

 private:
  void check_open() const;
  void check_room_for_file() const;
  Lane& lane_for(const Job& job);
  void drop_jobs(const std::function<bool(int id, const Job& job)>& chosen);

  Storage& storage_;
  const VideoSupport* video_;
  std::atomic<bool> closed_ = false;
  Workers workers_;
  Studio studio_;
  FrameReader frames_;

  mutable std::mutex mutex_;
  int last_id_ = 0;
  std::map<int, std::shared_ptr<const Upload>> files_;
  std::map<int, std::shared_ptr<Job>> jobs_;

  /// A job that reads a whole clip may take hours, and must not hold up the quick ones.
  Lane quick_;
  Lane tracking_;
  Lane transcoding_;
};

/// An entry's description, after its number.
Json numbered(int id, const Json& description);

}  // namespace facesr::server
