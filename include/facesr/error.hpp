#pragma once

#include <stdexcept>
#include <string>

namespace facesr {

enum class ErrorCode {
  invalid_argument,  ///< An option or argument breaks its rule.
  bad_picture,       ///< A picture is damaged, unsupported or unfit for the job.
  bad_model,         ///< A model file is damaged, or is not the model asked for.
  too_large,         ///< The job is past a documented limit.
  file,              ///< A file could not be read or written.
  cancelled,         ///< A progress callback returned false.
};

/// The one exception type that facesr throws. `what()` is a single line.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace facesr
