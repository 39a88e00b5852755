#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facesr/model.hpp"

namespace facesr {

struct TrainOptions {
  std::string method = "patch-pairs";
  /// Each picture is one face crop. Otherwise faces are found and aligned.
  bool aligned = false;
  /// The high-resolution frame. By default, the aligned crops' commonest size or the method's own.
  std::optional<Size> frame = std::nullopt;
  int scale = 4;
  /// Empty means the method's own: "mixed", or "wild" for the networks.
  std::string degradation = {};
  /// The method's own options, as `facesr train --help` lists them: {{"patch", "3"}}.
  std::map<std::string, std::string> options = {};
  std::uint64_t seed = 0;
  /// 0 uses every core. The model does not depend on it.
  int threads = 0;
  /// Recorded in the model.
  std::string command = {};
  std::string data = {};
  std::string licence = {};
  Progress progress = {};
};

struct SkippedPicture {
  int index;
  std::string reason;
};

struct TrainResult {
  Model model;
  int face_count;
  std::vector<SkippedPicture> skipped;
};

/// Trains any method but the networks, which `facesr train` does. The pictures must be sharp.
TrainResult train(std::span<const ImageView> pictures, const TrainOptions& options);

}  // namespace facesr
