#pragma once

#include <optional>

#include "jobs/fusion_job.hpp"
#include "jobs/picture_jobs.hpp"
#include "server/upload.hpp"

namespace facesr::server {

/// How a result is written.
struct Saving {
  /// An extension; empty for PNG, or MP4 for a clip.
  std::string format = {};
  bool keep_metadata = false;
  /// Only this face, with its surroundings.
  std::optional<int> face = std::nullopt;
};

/// A command and its options, as a client asks for them.
struct Order {
  enum class Command { upscale, detect, fuse };

  /// Throws at an option that the command does not take for such a file, or at a bad value.
  static Order parse(const Json& json, const Upload& upload);

  Command command = Command::upscale;
  UpscalerOptions method = {};
  /// In place of detection. An empty list means that there are no faces.
  std::optional<std::vector<Box>> boxes = std::nullopt;
  ClipOptions clip = {};
  std::optional<int> frame = std::nullopt;
  int length = FusionJob().length;
  bool prior = true;
  /// For the commands that write their result as they run.
  Saving saving = {};

  /// The jobs that the command line would run for `command_line`.
  UpscaleJob upscale_job(const FileOptions& files) const;
  FusionJob fusion_job(const FileOptions& files) const;
  /// What a result is called: as the command line names it, where that has a default.
  std::string result_name(const Upload& upload, const Saving& how) const;
  std::string command_line(const Upload& upload, const Saving& how) const;
};

}  // namespace facesr::server
