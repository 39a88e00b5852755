#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace facesr {

/// Files that state no resolution are given 72 pixels an inch, or 1 a millimetre.
inline constexpr double kUnstatedResolution = 3;

/// What travels from an input file to its result, each block in its standard encoding.
struct Metadata {
  /// The file's own profile, or one made from whatever else states its colours.
  std::string icc;
  /// A PNG file's own statement of its colours, as whole chunks, for a PNG result to repeat.
  std::string png_colour_chunks;
  /// In a result, with its "Exif\0\0" prefix.
  std::string exif;
  std::string xmp;
  std::string iptc;
  /// Text in UTF-8, by PNG's keywords.
  std::map<std::string, std::string> texts;
  /// 0 if the file does not say.
  double pixels_per_mm = 0;
  /// What the input holds and a result will not, for the user.
  std::vector<std::string> notes;
};

/// The metadata for a result: the profile, the capture date, the camera and the credit; or with
/// `keep_all`, location and everything else that is still true of the result. `stamp` is recorded
/// in the XMP block, and the print size is kept as pixels grow by `zoom`.
Metadata metadata_for_result(const Metadata& source, std::string_view stamp, double zoom,
                             bool keep_all);

/// IPTC's digital source type for a photograph with parts that a network made up.
inline constexpr const char* kSynthesisedSource =
    "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia";
inline constexpr const char* kUnmarkedSynthesis =
    "this format has no place to say that the texture is synthesised";
/// The XMP block, stating that source type.
std::string marked_as_synthesised(std::string_view xmp);

/// What `metadata_for_result` recorded in this XMP block, or nothing.
std::string stamp_in(std::string_view xmp);

/// Whether `metadata_for_result` repeats this text in XMP, for the formats that hold no text.
bool is_repeated_in_xmp(std::string_view keyword);

}  // namespace facesr
