#pragma once

#include <optional>

#include "facesr/model.hpp"
#include "methods/method.hpp"

namespace facesr {

/// A method with its model loaded, giving results at the scale and strength that were asked for.
class LoadedMethod {
 public:
  /// Without a model, the bundled one.
  LoadedMethod(const MethodSpec& spec, std::optional<Model> model, int scale, float strength);

  /// `caution`, from 0 to 1, has a network held back by `restrain`. A smaller scale than the
  /// network learned implies it.
  Planes enlarge(const Planes& low, const Similarity& to_frame = {}, float caution = 0) const;
  /// The margin that makes a tile come out as it would in the whole picture.
  int reach(float caution) const;

  const MethodSpec& spec() const { return *spec_; }
  const Method& method() const { return *method_; }
  /// Absent for interpolators.
  const std::optional<Model>& model() const { return model_; }

 private:
  float restraint(float caution) const;

  const MethodSpec* spec_;
  std::optional<Model> model_;
  std::unique_ptr<Method> method_;
  int scale_;
  float strength_;
};

}  // namespace facesr
