#pragma once

#include "pipeline/evaluation.hpp"
#include "report/json.hpp"

namespace facesr {

/// Every method's trials under one degradation. The first few keep their pictures, for the report.
struct Comparison {
  static constexpr int kShownPictures = 6;

  /// Or, for `score`, what was scored.
  std::string degradation;
  std::string protocol;
  std::vector<std::string> names;
  std::vector<Series> series;
  std::vector<Image> lows = {};
  std::vector<Image> truths = {};
  /// How many inputs had their truth's size already, and so were only restored.
  int enlarged_already = 0;

  /// What gains are measured from: `bicubic`, or else the first.
  const Series& baseline() const;
};

/// One method's means, and its score on each picture.
Json json_of(const Comparison& comparison, const Series& series);

/// A row for each method and a column for each degradation, then the protocol.
std::string evaluation_table(std::span<const Comparison> comparisons);

/// `mean_face` lies under the boosting weights.
std::string evaluation_report(std::span<const Comparison> comparisons, const Plane& mean_face = {});

}  // namespace facesr
