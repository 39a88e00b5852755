#pragma once

#include "facesr/upscaler.hpp"
#include "pipeline/loaded_method.hpp"

namespace facesr {

/// What `Upscaler` does, on a thread budget that the caller may share with other work.
class Engine {
 public:
  explicit Engine(UpscalerOptions options);

  Result run(const ImageView& image, const Request& request, const Workers& workers) const;

  /// Enlarges `area` of the picture, given its faces as `assess` left them.
  /// `opacities`, if given, has one for each face.
  Image render(const ImageView& image, Rect area, std::span<const Face> faces,
               const Workers& workers, std::span<const float> opacities = {}) const;
  /// Sets each face's status: whether the model will take it, and if not, why.
  void assess(std::span<Face> faces, Size picture) const;

  const UpscalerOptions& options() const { return options_; }
  const LoadedMethod& main() const { return main_; }
  /// Whether faces are treated apart from their background.
  bool needs_faces() const { return background_.has_value(); }
  const LoadedMethod& background() const { return background_ ? *background_ : main_; }

 private:
  Result run_aligned(const ImageView& image, const Request& request, const Workers& workers) const;
  /// `canvas` shows `area`, of which `tile` is a part.
  void render_background(const ImageView& image, Rect tile, std::span<const Face> faces,
                         Image& canvas, Rect area) const;
  FaceStatus status_for(float width, Size window) const;

  UpscalerOptions options_;
  LoadedMethod main_;
  std::optional<LoadedMethod> background_;
};

/// The caller's boxes as faces. Throws if one covers none of the picture.
std::vector<Face> faces_in_boxes(const std::vector<Box>& boxes, Size picture);

/// The part of a picture that `Result::crops` shows for a face.
Rect crop_area(const Face& face, Size picture);

}  // namespace facesr
