#pragma once

#include <string_view>
#include <vips/vips8>

#include "facesr/error.hpp"

namespace facesr {

/// Starts libvips, once: single-threaded, silent, and without its cache of stale pixels.
void start_vips();

/// Rethrows a libvips failure as one line.
[[noreturn]] void fail_from_vips(ErrorCode code, std::string_view context,
                                 const vips::VError& error);

/// A block of an image's metadata; empty if it has none.
std::string_view blob_of(const vips::VImage& image, const char* name);

}  // namespace facesr
