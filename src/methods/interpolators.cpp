#include "image/resample.hpp"
#include "methods/method.hpp"

namespace facesr {
namespace {

template <Kernel kKernel>
class Interpolator final : public Method {
 public:
  Interpolator(const ModelFile&, const Settings&) {}

  Planes enlarge(const Planes& low, int scale, const Subject&) const override {
    return resize(low, size_of(low[0]) * scale, kKernel);
  }
  int reach(int) const override { return kernel_radius(kKernel); }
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
