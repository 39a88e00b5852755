#pragma once

#include "facesr/upscaler.hpp"
#include "methods/method.hpp"

namespace facesr {

/// A method with its model loaded, giving results at the scale and strength that were asked for.
class LoadedMethod {
 public:
  /// Without a model, the bundled one.
  LoadedMethod(const MethodSpec& spec, std::optional<Model> model, int scale, float strength);

  Planes enlarge(const Planes& low, const Similarity& to_frame = {}) const;
  /// The margin that makes a tile come out as it would in the whole picture.
  int reach() const;

  const MethodSpec& spec() const { return *spec_; }
  const Method& method() const { return *method_; }
  /// Absent for interpolators.
  const std::optional<Model>& model() const { return model_; }

 private:
  const MethodSpec* spec_;
  std::optional<Model> model_;
  std::unique_ptr<Method> method_;
  int scale_;
  float strength_;
};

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
