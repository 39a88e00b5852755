#include "pipeline/loaded_method.hpp"

#include "base/fail.hpp"
#include "image/resample.hpp"

namespace facesr {

LoadedMethod::LoadedMethod(const MethodSpec& spec, std::optional<Model> model, int scale,
                           float strength)
    : spec_(&spec), model_(std::move(model)), scale_(scale), strength_(strength) {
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
  return strength_ == 0 ? interpolate(low, scale_) : method_->enlarge(low, scale_, subject);
}

Planes LoadedMethod::finish(const Planes& low, const Planes& estimate, Rect area) const {
  const Size size = size_of(low[0]) * scale_;
  const auto resampled = [&](const Planes& planes, Kernel kernel) {
    return size_of(planes[0]) == size
               ? crop_replicating(planes, area * scale_)
               : resampler(size_of(planes[0]), size, kernel).part(area * scale_)(planes);
  };
  Planes high = resampled(estimate, Kernel::lanczos);
  if (strength_ > 0 && strength_ < 1) {
    const Planes smooth = resampled(low, Kernel::bicubic);
    for (std::size_t c = 0; c < high.size(); ++c)
      high[c] = smooth[c] + strength_ * (high[c] - smooth[c]);
  }
  return high;
}

Planes LoadedMethod::enlarge(const Planes& low, const Subject& subject) const {
  Planes high = estimate(low, subject);
  if (strength_ == 1 && size_of(high[0]) == size_of(low[0]) * scale_) return high;
  return finish(low, high, whole(size_of(low[0])));
}

Rect LoadedMethod::window_for(Rect tile, Size picture, int margin) const {
  const bool resampled = model_ && model_->info().scale != scale_;
  const int reach = std::max(method_->reach(scale_), kernel_radius(Kernel::bicubic)) +
                    (resampled ? kernel_radius(Kernel::lanczos) : 0);
  return intersect(snap_outward(grow(tile, reach + margin), method_->granule(scale_)),
                   whole(picture));
}

}  // namespace facesr
