#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace facesr {

/// A file's bytes, paged in only as they are read. A pipe, or "-" for standard input, is read
/// whole.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }
  /// Stops the pages read so far from counting as this program's memory.
  void release_pages() const;

 private:
  std::string piped_;
  std::string_view bytes_;
  void* mapping_ = nullptr;
};

}  // namespace facesr
