#pragma once

#include <map>
#include <string>
#include <vector>

#include "facesr/quality.hpp"
#include "pipeline/engine.hpp"

namespace facesr {

/// One method's result on one picture.
struct Trial {
  Score score;
  /// Absent for another program's result.
  std::optional<double> milliseconds = std::nullopt;
  /// The scale that the model gave, if the result was resampled from it.
  std::optional<int> resampled_from = std::nullopt;
  /// For whole photos, the PSNR inside each true face's box, less bicubic's.
  std::vector<double> face_gains = {};
  Image image = {};
};

/// A sharp picture and its degraded twin, ready to try methods on.
class TestCase {
 public:
  /// Truth beyond `scale` times the input is ignored. Unless `aligned`, faces are found in it.
  TestCase(const ImageView& truth, const ImageView& low, int scale, bool aligned,
           const Protocol& protocol);

  const ImageView& truth() const { return truth_; }
  /// Runs on one thread, so that the time means the same on every machine.
  Trial run(const Engine& engine) const;
  /// Scores a result that was made elsewhere.
  Trial judge(Image result) const;

 private:
  double psnr_inside(const Rect& area, const ImageView& result) const;

  ImageView truth_;
  ImageView low_;
  bool aligned_;
  Protocol protocol_;
  std::vector<std::pair<Rect, double>> bicubic_in_faces_;
};

/// A mean gain in PSNR, and how far its 95% confidence interval reaches to each side.
struct Gain {
  double mean;
  double margin;
};

/// Every trial of one method under one degradation, in the order of the pictures.
struct Series {
  std::string method;
  std::vector<Trial> trials;
  Planes boosting_weights = {};

  Score mean_score() const;
  std::optional<double> median_milliseconds() const;
  /// By Student's t on the paired differences. It takes two pictures that neither gives back
  /// exactly.
  std::optional<Gain> gain_over(const Series& baseline) const;
  /// How many results were resampled, by the scale that the model gave.
  std::map<int, int> resampled() const;
  /// Of all pictures, in rising order.
  std::vector<double> face_gains() const;
};

/// `truth`, less what its size leaves over when divided by some scale, so that it matches `size`.
ImageView trimmed_to(const ImageView& truth, Size size);

}  // namespace facesr
