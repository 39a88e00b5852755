#include "jobs/training_job.hpp"

#include "base/fail.hpp"
#include "base/files.hpp"

namespace facesr {

TrainingSet read_training_set(const TrainingJob& job, const Workers& workers,
                              const Listener& listener) {
  for (const std::filesystem::path& path : job.inputs) {
    if (!std::filesystem::exists(path))
      fail(ErrorCode::file, "{}: there is no such file or folder", path.string());
  }
  const Batch batch({.inputs = job.inputs, .overwrite = job.overwrite}, {}, listener);
  require(!std::filesystem::is_directory(job.output), "{} is a folder, but a model is one file",
          job.output.string());
  batch.check_writable(job.output);
  const AtomicFile proof_of_access(job.output);

  const std::vector<Input>& inputs = batch.inputs();
  TrainingSet set(
      static_cast<int>(inputs.size()), [&](int index) { return read_picture(inputs[index].path); },
      job.options, job.max_faces, workers);
  for (const auto& [index, reason] : set.skipped()) {
    listener({inputs[index].path, Record::Status::skipped, reason});
  }
  set.check_not_empty();
  return set;
}

}  // namespace facesr
