#include "pipeline/loaded_method.hpp"

#include "base/fail.hpp"
#include "image/resample.hpp"

namespace facesr {

LoadedMethod::LoadedMethod(const MethodSpec& spec, std::optional<Model> model, int scale)
    : spec_(&spec), model_(std::move(model)), scale_(scale) {
  if (spec.family == MethodSpec::Family::interpolator) {
    method_ =
        spec.load(ModelFile({.method = std::string(spec.name), .scale = scale}), Settings({}, {}));
    return;
  }
  if (!model_) model_ = Model::bundled(spec.name);
  try {
    method_ = spec.load(model_->file(), Settings(spec.options, model_->info().options));
  } catch (const Error& error) {
    fail(ErrorCode::bad_model, "{}: {}", model_->name(), error.what());
  }
}

Planes LoadedMethod::estimate(const Planes& low, const Subject& subject) const {
  return method_->enlarge(low, scale_, subject);
}

Planes LoadedMethod::finish(const Planes& estimate, Size low, Rect area) const {
  const Size size = size_of(estimate[0]);
  if (size == low * scale_) return crop_replicating(estimate, area * scale_);
  return resampler(size, low * scale_, Kernel::lanczos).part(area * scale_)(estimate);
}

Planes LoadedMethod::enlarge(const Planes& low, const Subject& subject) const {
  const Size size = size_of(low[0]);
  Planes high = estimate(low, subject);
  return size_of(high[0]) == size * scale_ ? std::move(high) : finish(high, size, whole(size));
}

int LoadedMethod::own_scale(const Subject& subject) const {
  return method_->scale_for(scale_, subject).value_or(model_ ? model_->info().scale : scale_);
}

Rect LoadedMethod::window_for(Rect tile, Size picture, int margin) const {
  const int reach = std::max(method_->reach(scale_), kernel_radius(Kernel::bicubic)) +
                    (own_scale() != scale_ ? kernel_radius(Kernel::lanczos) : 0);
  return intersect(snap_outward(grow(tile, reach + margin), method_->granule(scale_)),
                   whole(picture));
}

}  // namespace facesr
