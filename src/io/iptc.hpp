#pragma once

#include <string>
#include <string_view>
#include <vector>

// IPTC records are stored bare in TIFF, and among Photoshop's resources in JPEG.
namespace facesr {

inline constexpr std::string_view kPhotoshopPrefix{"Photoshop 3.0\0", 14};

/// The records in a block of either kind.
std::string_view iptc_records(std::string_view block);

/// A block of either kind as the contents of a JPEG segment.
std::string iptc_for_jpeg(std::string_view block);

/// Each value of one dataset of the application record, in a block of either kind.
std::vector<std::string> iptc_values(std::string_view block, int dataset);

}  // namespace facesr
