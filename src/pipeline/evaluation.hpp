#pragma once

#include <string>
#include <vector>

#include "facesr/quality.hpp"
#include "pipeline/engine.hpp"

namespace facesr {

/// One method's result on one picture.
struct Trial {
  Score score;
  double milliseconds = 0;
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

 private:
  double psnr_inside(const Rect& area, const ImageView& result) const;

  ImageView truth_;
  ImageView low_;
  bool aligned_;
  Protocol protocol_;
  std::vector<std::pair<Rect, double>> bicubic_in_faces_;
};

/// Every trial of one method under one degradation, in the order of the pictures.
struct Series {
  std::string method;
  std::vector<Trial> trials;
  Planes boosting_weights = {};

  Score mean_score() const;
  double median_milliseconds() const;
  /// Of all pictures, in rising order.
  std::vector<double> face_gains() const;
};

/// `truth`, less what its size leaves over when divided by some scale, so that it matches `size`.
ImageView trimmed_to(const ImageView& truth, Size size);

}  // namespace facesr
