#include "pipeline/loaded_method.hpp"

#include "base/fail.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

/// Halves the detail, and makes the result shrink back to the input, as far as `caution` says.
void restrain(const Planes& low, int scale, float caution, Planes& high) {
  const SeparableFilter sensor = Degradation().shrinker(size_of(high[0]), scale);
  for (std::size_t c = 0; c < high.size(); ++c) {
    high[c] += caution / 2 * (interpolate(low[c], scale) - high[c]);
    high[c] += caution * interpolate(Plane(low[c] - sensor(high[c])), scale);
  }
}

}  // namespace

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

Planes LoadedMethod::enlarge(const Planes& low, const Similarity& to_frame, float caution) const {
  if (strength_ == 0) return interpolate(low, scale_);
  Planes high = method_->enlarge(low, to_frame);
  const Size size = size_of(low[0]) * scale_;
  if (size_of(high[0]) != size) high = resize(high, size, Kernel::lanczos);
  if (spec_->family == MethodSpec::Family::network && scale_ > 1) {
    if (scale_ < model_->info().scale) caution = 1;
    if (caution > 0) restrain(low, scale_, caution, high);
  }
  if (strength_ < 1) {
    const Planes smooth = interpolate(low, scale_);
    for (std::size_t c = 0; c < high.size(); ++c)
      high[c] = smooth[c] + strength_ * (high[c] - smooth[c]);
  }
  return high;
}

int LoadedMethod::reach() const {
  const bool resampled = model_ && model_->info().scale != scale_;
  return std::max(method_->reach(), kernel_radius(Kernel::bicubic)) +
         (resampled ? kernel_radius(Kernel::lanczos) : 0);
}

}  // namespace facesr
