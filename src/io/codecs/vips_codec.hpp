#pragma once

#include "io/codecs/codecs.hpp"
#include "io/vips.hpp"

namespace facesr {

/// Reads no pixels yet. Loaders are given bytes and never a name, so none can look for other files.
vips::VImage load_header(const char* loader, std::string_view file,
                         std::optional<int> page = std::nullopt);

/// The picture in grey or RGB, with the metadata that libvips found.
StoredPicture stored_in(const vips::VImage& header);

/// Shares the pixels, which have 8 or 16 bits.
vips::VImage as_vips(const ImageView& image, const Metadata& metadata);

void save_with_vips(const vips::VImage& image, const char* saver, const std::string& options,
                    const Sink& sink);

}  // namespace facesr
