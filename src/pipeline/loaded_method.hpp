#pragma once

#include <optional>

#include "facesr/model.hpp"
#include "methods/method.hpp"

namespace facesr {

/// A method with its model loaded, giving results at the scale that was asked for.
class LoadedMethod {
 public:
  /// Without a model, the bundled one.
  LoadedMethod(const MethodSpec& spec, std::optional<Model> model, int scale);

  /// The method's own result, at a scale that it knows. That may be far smaller than the final one.
  Planes estimate(const Planes& low, const Subject& subject) const;
  /// The final result for `area` of an input of size `low`, from its estimate.
  Planes finish(const Planes& estimate, Size low, Rect area) const;
  Planes enlarge(const Planes& low, const Subject& subject = {}) const;

  /// The scale of the `estimate`.
  int own_scale(const Subject& subject = {}) const;
  /// The part of a picture that makes `tile` come out as it would in the whole, given `margin`
  /// more pixels for what is done first.
  Rect window_for(Rect tile, Size picture, int margin = 0) const;

  const MethodSpec& spec() const { return *spec_; }
  const Method& method() const { return *method_; }
  /// Absent for interpolators.
  const std::optional<Model>& model() const { return model_; }
  int scale() const { return scale_; }

 private:
  const MethodSpec* spec_;
  std::optional<Model> model_;
  std::unique_ptr<Method> method_;
  int scale_;
};

}  // namespace facesr
