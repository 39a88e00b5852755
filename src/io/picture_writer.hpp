#pragma once

#include "io/formats.hpp"

namespace facesr {

/// Encodes pixels whose rows are packed. Returns a note for each thing the format could not hold.
std::vector<std::string> encode_picture(const ImageView& image, const Metadata& metadata,
                                        const Format& format, const Sink& sink,
                                        const Workers& workers);

/// The same, into a file that appears whole or not at all. "-" is standard output.
std::vector<std::string> write_picture(const ImageView& image, const Metadata& metadata,
                                       const Format& format, const std::filesystem::path& path,
                                       bool overwrite, const Workers& workers);

}  // namespace facesr
