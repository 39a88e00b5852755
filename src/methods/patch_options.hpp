#pragma once

#include "base/settings.hpp"
#include "patch/grid.hpp"

/// The options that several patch methods share.
namespace facesr {

inline OptionSpec patch_option(std::string_view fallback) {
  return {"patch", OptionSpec::Type::integer, fallback, "Patch side in low-resolution pixels", 1,
          12};
}

inline OptionSpec overlap_option(std::string_view fallback) {
  return {"overlap", OptionSpec::Type::integer,
          fallback,  "Overlap in low-resolution pixels; -1 is half the patch, rounded down",
          -1,        11};
}

inline PatchShape patch_shape(const Settings& settings) {
  const int side = settings.integer("patch");
  const int overlap = settings.integer("overlap");
  return {side, overlap < 0 ? side / 2 : overlap};
}

}  // namespace facesr
