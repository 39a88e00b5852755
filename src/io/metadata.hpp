#pragma once

#include <string>
#include <string_view>

namespace facesr {

/// What travels from an input file to its result, each block in its standard encoding.
struct Metadata {
  std::string icc;
  /// With its "Exif\0\0" prefix.
  std::string exif;
  std::string xmp;
  std::string iptc;
  /// The credit and date that a TIFF file keeps in its own tags.
  std::string artist;
  std::string copyright;
  std::string captured;
  /// 0 if the file does not say.
  double pixels_per_mm = 0;
};

/// The metadata for a result: the profile, the capture date, the camera and the credit; or with
/// `keep_all`, location and everything else too. The orientation, already applied, is removed.
/// `stamp` is recorded in the XMP block, and the print size is kept as pixels grow by `zoom`.
Metadata metadata_for_result(const Metadata& source, std::string_view stamp, double zoom,
                             bool keep_all);

/// What `metadata_for_result` recorded in this XMP block, or nothing.
std::string stamp_in(std::string_view xmp);

}  // namespace facesr
