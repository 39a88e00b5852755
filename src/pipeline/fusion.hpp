#pragma once

#include "pipeline/frame_stack.hpp"

namespace facesr {

/// What `Fuser` does, on a thread budget that the caller may share with other work.
Fusion fuse_frames(const Fuser& fuser, std::span<const ImageView> frames,
                   const FusionRequest& request, const Workers& workers);

/// The bundled network's picture of the stack's window, whose pixels in the reference are given.
/// Its scale is as `Method::enlarge` gives it.
Planes fuse_with_prior(const FrameStack& stack, const Planes& reference, int scale,
                       float face_width, const Workers& workers);

}  // namespace facesr
