#pragma once

#include "jobs/job_options.hpp"

namespace facesr {

/// Passes over what an earlier run of this job left among its inputs, so that running it again
/// resumes and does not feed on its own results. Such a file has the job's stamp, and lies where
/// the result of another input goes. Whatever else facesr wrote is an input like any other.
void pass_over_earlier_results(FoundInputs& found, const FileOptions& options,
                               const JobShape& shape);

}  // namespace facesr
