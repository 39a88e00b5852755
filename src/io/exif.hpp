#pragma once

#include <libexif/exif-data.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace facesr {

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// An EXIF block, to read and edit.
class Exif {
 public:
  /// With or without its prefix. A damaged block gives the tags that can be read.
  explicit Exif(std::string block);

  /// Empty, or 0, for a tag that is absent.
  std::string text(ExifTag tag) const;
  int number(ExifTag tag) const;
  double pixels_per_mm() const;
  /// From 1 to 8.
  int orientation() const;
  /// How cameras mark Adobe RGB without a profile.
  bool means_adobe_rgb() const;

  /// Leaves only the dates, the camera, the credit and the colour space.
  void keep_credit_only();
  /// Removes what describes the input's pixels, and would be false of a result.
  void remove_geometry();
  void set_resolution(double pixels_per_mm);
  /// Removes the largest parts until the block fits, and returns their names.
  std::vector<std::string> shrink_to(std::size_t bytes);

  /// With its prefix; empty if no tag is left.
  std::string block() const;

 private:
  std::vector<ExifEntry*> entries() const;
  void remove_thumbnail();

  std::unique_ptr<ExifData, void (*)(ExifData*)> data_{exif_data_new(), exif_data_unref};
};

}  // namespace facesr
