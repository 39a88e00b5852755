#include "methods/method.hpp"

#include <fmt/ranges.h>

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "image/resample.hpp"

namespace facesr {

MethodSpec nearest_method();
MethodSpec bicubic_method();
MethodSpec spline_method();
MethodSpec lanczos_method();
MethodSpec patch_pairs_method();
MethodSpec adaboost_method();
MethodSpec scsr_method();
MethodSpec zeyde_method();
MethodSpec anr_method();
MethodSpec baker_method();
MethodSpec ne_method();
MethodSpec lcr_method();
MethodSpec cascade_method();
MethodSpec net_method();
MethodSpec net_fast_method();
MethodSpec natural_method();

std::span<const MethodSpec> method_table() {
  static const std::vector<MethodSpec> table{
      net_method(),         net_fast_method(), natural_method(), cascade_method(),
      patch_pairs_method(), adaboost_method(), scsr_method(),    zeyde_method(),
      anr_method(),         baker_method(),    ne_method(),      lcr_method(),
      nearest_method(),     bicubic_method(),  spline_method(),  lanczos_method()};
  return table;
}

bool is_bundled(std::string_view method) {
  return !embedded_file(fmt::format("{}.safetensors", method)).empty();
}

const MethodSpec& find_method(std::string_view name) {
  std::vector<std::string_view> names;
  for (const MethodSpec& spec : method_table()) {
    if (spec.name == name) return spec;
    names.push_back(spec.name);
  }
  fail(ErrorCode::invalid_argument, "there is no method '{}'; choose from {}", name,
       fmt::join(names, ", "));
}

Planes LumaMethod::enlarge(const Planes& low, int /*scale*/, const Subject& subject) const {
  const Plane low_luma = luma(low);
  Plane high_luma = enlarge_luma(low_luma, subject.to_frame);
  if (low.size() == 1) return {std::move(high_luma)};
  const SeparableFilter bicubic = resampler(size_of(low_luma), size_of(high_luma));
  return map_planes(low, [&](const Plane& plane) -> Plane {
    return high_luma + bicubic(Plane(plane - low_luma));
  });
}

}  // namespace facesr
