#include "image/resample.hpp"
#include "methods/method.hpp"

namespace facesr {
namespace {

template <Kernel kKernel>
class Interpolator final : public Method {
 public:
  Interpolator(const ModelFile& model, const Settings&) : scale_(model.info().scale) {}

  Planes enlarge(const Planes& low, const Similarity&) const override {
    return resize(low, size_of(low[0]) * scale_, kKernel);
  }
  int reach() const override { return kernel_radius(kKernel); }

 private:
  int scale_;
};

template <Kernel kKernel>
MethodSpec interpolator(std::string_view name, std::string_view summary) {
  return {.name = name,
          .summary = summary,
          .family = MethodSpec::Family::interpolator,
          .background = "",
          .load = load_as<Interpolator<kKernel>>};
}

}  // namespace

MethodSpec nearest_method() { return interpolator<Kernel::nearest>("nearest", "Repeated pixels"); }

MethodSpec bicubic_method() {
  return interpolator<Kernel::bicubic>("bicubic", "Bicubic interpolation, as in MATLAB");
}

MethodSpec spline_method() {
  return interpolator<Kernel::spline>("spline", "Cubic spline interpolation");
}

MethodSpec lanczos_method() {
  return interpolator<Kernel::lanczos>("lanczos", "Lanczos interpolation with three lobes");
}

}  // namespace facesr
