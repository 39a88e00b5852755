#pragma once

#include "facesr/upscaler.hpp"
#include "pipeline/shrunk_face.hpp"

namespace facesr {

/// What `Upscaler` does, on a thread budget that the caller may share with other work.
class Engine {
 public:
  explicit Engine(UpscalerOptions options);

  Result run(const ImageView& image, const Request& request, const Workers& workers) const;
  /// The same, leaving the levels to the caller.
  Result run_as_it_is(const ImageView& image, const Request& request, const Workers& workers) const;

  /// Enlarges `area` of the picture, given its faces.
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
  Image follow(const ImageView& image, Rect area, std::span<const FacePlan> plans,
               const Workers& workers) const;
  /// In each of these, `canvas` shows `area` of the picture.
  void render_background(const ImageView& image, std::span<const FacePlan> plans, Image& canvas,
                         Rect area, const Workers& workers) const;
  void render_faces(const ImageView& image, std::span<const FacePlan> plans, Image& canvas,
                    Rect area, const Workers& workers) const;

  UpscalerOptions options_;
  LoadedMethod main_;
  std::optional<LoadedMethod> background_;
};

/// The caller's boxes as faces. Throws if one covers none of the picture.
std::vector<Face> faces_in_boxes(const std::vector<Box>& boxes, Size picture);

/// The part of a picture that `Result::crops` shows for a face.
Rect crop_area(const Face& face, Size picture);

}  // namespace facesr
