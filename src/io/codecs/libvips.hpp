#pragma once

#include "io/codecs/codecs.hpp"

namespace facesr {

/// What we ask of libvips. Loaders are given bytes and never a name, so none can look for other
/// files. Failures are thrown as `CodecError`.
class Libvips {
 public:
  struct Source {
    const char* loader;
    std::string_view file;
    std::optional<int> page = {};
    /// For each channel beyond the colours, whether it is alpha. The others are left out.
    std::vector<bool> extras = {};
    bool premultiplied = false;
    /// The loader gives colour, but it is known to be grey.
    bool grey = false;
  };

  virtual ~Libvips() = default;

  /// One loader's own test of a file's start. A loader that this libvips lacks takes nothing.
  virtual bool takes(const char* loader, std::string_view start) const = 0;
  /// Of a file that is cut short, those before the cut.
  virtual int count_pages(const char* loader, std::string_view file) const = 0;
  /// The picture in grey or RGB, with the metadata that libvips found. It reads no pixels yet.
  virtual StoredPicture open(const Source& source) const = 0;
  /// The pixels have 8 or 16 bits.
  virtual void save(const ImageView& image, const Metadata& metadata, const char* saver,
                    const std::string& options, const Sink& sink) const = 0;
};

/// It needs a hundred libraries, so it is loaded when it is first called for.
const Libvips& libvips();

}  // namespace facesr

extern "C" [[gnu::visibility("default")]] const facesr::Libvips* facesr_libvips();
