#include "pipeline/loaded_method.hpp"

#include "base/fail.hpp"
#include "image/resample.hpp"
#include "pipeline/restraint.hpp"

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

Planes LoadedMethod::enlarge(const Planes& low, const Similarity& to_frame, float caution) const {
  if (strength_ == 0) return interpolate(low, scale_);
  Planes high = method_->enlarge(low, to_frame);
  const Size size = size_of(low[0]) * scale_;
  if (size_of(high[0]) != size) high = resize(high, size, Kernel::lanczos);
  if (const float held = restraint(caution); held > 0) restrain(low, held, high);
  if (strength_ < 1) {
    const Planes smooth = interpolate(low, scale_);
    for (std::size_t c = 0; c < high.size(); ++c)
      high[c] = smooth[c] + strength_ * (high[c] - smooth[c]);
  }
  return high;
}

float LoadedMethod::restraint(float caution) const {
  if (spec_->family != MethodSpec::Family::network || scale_ == 1) return 0;
  return scale_ < model_->info().scale ? 1 : caution;
}

int LoadedMethod::reach(float caution) const {
  const bool resampled = model_ && model_->info().scale != scale_;
  return std::max(method_->reach(), kernel_radius(Kernel::bicubic)) +
         (resampled ? kernel_radius(Kernel::lanczos) : 0) +
         (restraint(caution) > 0 ? kRestraintReach : 0);
}

}  // namespace facesr
