#pragma once

#include "facesr/upscaler.hpp"
#include "jobs/batch.hpp"

/// Files in, files out: the commands that treat each picture on its own.
namespace facesr {

struct UpscaleJob {
  FileOptions files;
  UpscalerOptions method = {};
  /// Takes the place of `method.model`. It is loaded once the inputs are known.
  std::filesystem::path model = {};
  bool aligned = false;
  /// In the pixels of the whole input, even if it is cropped.
  std::vector<Box> boxes = {};
  /// A folder for each face's crop. With no `files.output`, nothing else is written.
  std::filesystem::path faces = {};
  std::filesystem::path report = {};
  /// Whether records must hold the faces, the provenance and the output's hash, which cost time.
  bool full_records = false;
  /// For videos.
  bool lossless = false;
  /// For a caller that has enlarged the job's one picture already: gives that result, as requested.
  /// It cannot go with a report.
  std::function<Result(const Request&)> made = {};
};

void upscale_files(const UpscaleJob& job, const Workers& workers, const Listener& listener);

void detect_in_files(const FileOptions& files, float min_score, const Workers& workers,
                     const Listener& listener);

struct DegradeJob {
  FileOptions files;
  std::string degradation;
  int scale = 4;
  std::uint64_t seed = 0;
};

void degrade_files(const DegradeJob& job, const Workers& workers, const Listener& listener);

/// Writes each frontal face as a crop of size `frame`, aligned on the eyes and the nose.
void align_files(const FileOptions& files, Size frame, const Workers& workers,
                 const Listener& listener);

/// The noise seed for a picture: it follows the file's stem, so neither its folder nor its place in
/// a batch changes what `degrade` and `eval` draw.
std::uint64_t seed_for(const std::filesystem::path& path, std::uint64_t seed);

}  // namespace facesr
