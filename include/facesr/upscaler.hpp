#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facesr/face.hpp"
#include "facesr/model.hpp"

namespace facesr {

struct UpscalerOptions {
  /// Empty means the model's method or, without a model, "net".
  std::string method = {};
  /// In place of the method's bundled model.
  std::optional<Model> model = std::nullopt;
  /// From 1, which restores without enlarging, to 8. The result of a model that lacks this scale
  /// is resampled from the nearest that it has.
  int scale = 4;
  /// From 0 (bicubic interpolation) to 1 (all the estimated detail).
  float strength = 1;
  /// 0 uses every core. The result does not depend on it.
  int threads = 0;
  /// First stretches the tones of a dark or faded picture, and removes a colour cast.
  bool levels = false;
  /// As in `DetectOptions`.
  float min_score = kUsualMinScore;
};

/// What to do with one picture.
struct Request {
  /// The picture is one face crop, so nothing is detected.
  bool aligned = false;
  /// Faces to use instead of detecting them.
  std::vector<Box> boxes = {};
  /// Whether to make `Result::image`. Without it no work is spent on the background.
  bool picture = true;
  /// Whether to make `Result::crops`.
  bool crops = false;
  /// Methods that treat the whole picture alike are much faster if they need not list its faces.
  bool list_faces = true;
  Progress progress = {};
  /// Whether to look for faces if there are no `boxes`. False when your own detector found none.
  bool detect = true;
};

struct Result {
  /// Exactly `scale` times the input, with its channels and depth.
  Image image;
  /// In input pixels, from left to right; or the request's boxes, in their order.
  std::vector<Face> faces;
  /// Each face with its surroundings, enlarged.
  std::vector<Image> crops;
};

class Engine;

/// Load once, then call from any number of threads. Copies share the loaded model.
class Upscaler {
 public:
  explicit Upscaler(const UpscalerOptions& options = {});

  Result operator()(const ImageView& image, const Request& request = {}) const;
  /// Spreads many pictures over the threads. Progress counts pictures, and an error names one.
  std::vector<Result> operator()(std::span<const ImageView> images,
                                 const Request& request = {}) const;
  /// The same, with a request for each picture.
  std::vector<Result> batch(std::span<const ImageView> images, std::span<const Request> requests,
                            const Progress& progress = {}) const;

  /// As given, with the method filled in.
  const UpscalerOptions& options() const;
  /// For the library's own use.
  const Engine& engine() const { return *engine_; }

 private:
  std::shared_ptr<const Engine> engine_;
};

}  // namespace facesr
