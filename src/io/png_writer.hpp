#pragma once

#include <functional>

#include "base/workers.hpp"
#include "facesr/image.hpp"
#include "io/metadata.hpp"

namespace facesr {

/// Takes a file's bytes in order.
using Sink = std::function<void(std::string_view bytes)>;

/// Encodes 8 or 16-bit pixels whose rows are packed.
///
/// Results are sixteen times their inputs, and libvips would spend longer on them than the network
/// does. This compresses strips in parallel with ISA-L, and the bytes do not depend on the threads.
void write_png(const ImageView& image, const Metadata& metadata, const Sink& sink,
               const Workers& workers);

}  // namespace facesr
