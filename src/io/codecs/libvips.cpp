#include "io/codecs/libvips.hpp"

#include "io/module.hpp"

namespace facesr {

const Libvips& libvips() {
  static const Libvips* const loaded =
      reinterpret_cast<decltype(facesr_libvips)*>(symbol_of_module("vips", "facesr_libvips"))();
  return *loaded;
}

}  // namespace facesr
