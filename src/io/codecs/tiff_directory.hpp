#pragma once

#include <map>
#include <utility>
#include <vector>

#include "io/bytes.hpp"

// The tagged directories of TIFF, which EXIF and JPEG's multi-picture index use too.
namespace facesr {

enum class TiffType {
  byte = 1,
  ascii = 2,
  uint16 = 3,
  uint32 = 4,
  rational = 5,
  undefined = 7,
  uint64 = 16
};

constexpr std::size_t tiff_header_bytes(bool big_tiff) { return big_tiff ? 16 : 8; }

/// A tag's values, in little-endian order.
struct TiffField {
  static TiffField of(TiffType type, const std::vector<std::uint64_t>& numbers);

  TiffType type;
  std::string bytes;
};

/// A view of one directory. Whatever is absent, or lies outside the file, reads as empty or 0.
class TiffDirectory {
 public:
  /// The file's first directory.
  explicit TiffDirectory(std::string_view file);

  /// This directory and those that follow it.
  std::vector<TiffDirectory> chain() const;
  /// The directory that one of a tag's values points to.
  TiffDirectory child(int tag, std::size_t index = 0) const;

  ByteOrder order() const { return order_; }
  std::vector<int> tags() const;
  std::size_t count(int tag) const;
  std::uint64_t number(int tag, std::size_t index = 0) const;
  double fraction(int tag, std::size_t index) const;
  /// As stored.
  std::string_view bytes(int tag) const { return entry(tag).bytes; }
  TiffField field(int tag) const;

 private:
  struct Entry {
    TiffType type = TiffType::undefined;
    std::string_view bytes = {};
  };

  TiffDirectory at(std::uint64_t offset) const;
  std::size_t entry_bytes() const { return 4 + 2 * offset_bytes_; }
  Entry entry(int tag) const;

  std::string_view file_;
  ByteOrder order_;
  /// 8 in BigTIFF, and otherwise 4.
  std::size_t offset_bytes_;
  std::string_view entries_;
  std::uint64_t next_ = 0;
};

/// A directory to be written.
struct TiffTree {
  /// The file's header and the directories, in little-endian order.
  std::string serialised() const;
  /// The same apart, for a file with an even number of bytes between the two.
  std::pair<std::string, std::string> serialised_around(std::uint64_t gap, bool big_tiff) const;

  std::map<int, TiffField> fields;
  std::vector<TiffTree> children = {};
  /// For a child, the tag that points to it.
  int tag = 0;
};

/// The tags that EXIF and TIFF share, which say nothing of how the pixels are stored: the camera,
/// dates, credit, captions and location.
TiffTree descriptive_tags(const TiffDirectory& directory);

}  // namespace facesr
