#pragma once

#include "base/workers.hpp"
#include "facesr/fusion.hpp"

namespace facesr {

/// What `Fuser` does, on a thread budget that the caller may share with other work.
Fusion fuse_frames(const Fuser& fuser, std::span<const ImageView> frames,
                   const FusionRequest& request, const Workers& workers);

}  // namespace facesr
