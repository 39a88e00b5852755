#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// The container of HEIC and AVIF (ISO/IEC 23008-12): numbered items, with properties and
// references to one another.
namespace facesr {

/// The contents of the box that `path` leads to, through boxes that hold only boxes; or nothing.
std::string_view box_at(std::string_view boxes, std::initializer_list<std::string_view> path);

std::string make_box(std::string_view type, std::string_view contents);

struct HeifProperty {
  std::string_view type() const { return std::string_view(box).substr(4, 4); }
  std::string_view contents() const { return std::string_view(box).substr(8); }

  std::string box;
  /// A reader that does not know the property must not show the item.
  bool essential = false;
};

struct HeifItem {
  /// Four letters: a codec, "grid", "Exif" or "mime".
  std::string type;
  bool hidden = false;
  std::vector<HeifProperty> properties = {};
  /// By kind: "dimg" to the items that it is built from, and "auxl", "thmb" or "cdsc" to the one
  /// that it is the alpha, thumbnail or metadata of.
  std::map<std::string, std::vector<int>> references = {};
  std::string data = {};
};

struct HeifFile {
  /// Leaves out the items' data.
  static HeifFile outline_of(std::string_view file);
  /// With the data, of a file that libheif wrote.
  static HeifFile read(std::string_view file);

  /// Returns the item's number.
  int add(HeifItem item);
  /// All that comes before the items' data, which follows in their order. "mime" items are XMP.
  std::string header() const;

  /// The contents of the "ftyp" box.
  std::string brands;
  int primary = 0;
  std::map<int, HeifItem> items;
};

}  // namespace facesr
