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

  /// A network takes all softness for blur, and overdoes faces that are large or enlarged less than
  /// it learned to. `caution`, from 0 to 1, holds it back; a smaller scale implies it.
  Planes enlarge(const Planes& low, const Similarity& to_frame = {}, float caution = 0) const;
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

}  // namespace facesr
