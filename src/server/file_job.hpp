#pragma once

#include "server/job.hpp"

namespace facesr::server {

/// A job that is the command line's from end to end: anything on a clip, and `detect`.
class FileJob final : public Job {
 public:
  FileJob(Storage& storage, std::shared_ptr<const Upload> upload, Order order, Json request);

  SavedFile save(const Saving& how, const Workers& workers) override;

 private:
  void work(const Workers& workers) override;

  Storage& storage_;
  std::optional<SavedFile> file_;
};

}  // namespace facesr::server
