#pragma once

#include "facesr/upscaler.hpp"
#include "pipeline/painter.hpp"

namespace facesr {

/// What `Upscaler` does, on a thread budget that the caller may share with other work.
class Engine {
 public:
  explicit Engine(UpscalerOptions options);

  Result run(const ImageView& image, const Request& request, const Workers& workers) const;

  struct Cast {
    std::vector<Face> faces;
    std::vector<FacePlan> plans;
  };
  /// The faces that a request names or asks to have found, and what is to be done with each.
  Cast cast(const ImageView& image, const Request& request, const Workers& workers) const;
  bool looks_for_faces(const Request& request) const;
  /// Also sets the face's status: whether the model will take it, and if not, why.
  /// `opacity` is as for `plan_face`.
  FacePlan plan(Face& face, Size picture, float opacity = 1) const;
  /// Enlarges `area` of the picture, given the plans for its faces.
  Image render(const ImageView& image, Rect area, std::span<const FacePlan> plans,
               const Workers& workers) const;
  /// What `paint` needs, for a caller that applies the strength itself.
  Brushes brushes() const;

  const UpscalerOptions& options() const { return options_; }
  const LoadedMethod& main() const { return main_; }
  bool synthesises() const { return brushes().faces.spec().synthesises; }
  /// Whether faces are treated apart from their background.
  bool needs_faces() const { return background_.has_value(); }
  const LoadedMethod& background() const { return background_ ? *background_ : main_; }

 private:
  Result run_as_it_is(const ImageView& image, const Request& request, const Workers& workers) const;

  UpscalerOptions options_;
  LoadedMethod main_;
  std::optional<LoadedMethod> background_;
  /// At a strength of 0 it stands in for both, which spares their work.
  std::optional<LoadedMethod> interpolator_;
};

/// The caller's boxes as faces. Throws if one covers none of the picture.
std::vector<Face> faces_in_boxes(const std::vector<Box>& boxes, Size picture);

}  // namespace facesr
