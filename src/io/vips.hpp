#pragma once

#include <string_view>
#include <vips/vips8>

#include "facesr/error.hpp"

namespace facesr {

/// Starts libvips, once: single-threaded, silent, and without its cache of stale pixels.
void start_vips();

/// One libvips loader's own test of a file's start. It decodes nothing.
class Sniffer {
 public:
  /// A loader that this libvips lacks takes nothing.
  explicit Sniffer(const char* loader);

  bool takes(std::string_view start) const;

 private:
  const VipsForeignLoadClass* loader_;
};

/// Rethrows a libvips failure as one line.
[[noreturn]] void fail_from_vips(ErrorCode code, std::string_view context,
                                 const vips::VError& error);

/// A block of an image's metadata; empty if it has none.
std::string_view blob_of(const vips::VImage& image, const char* name);

}  // namespace facesr
