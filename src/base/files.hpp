#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace facesr {

/// Passes on at most `limit` bytes from the start of a file, a block at a time.
void read_blocks(const std::filesystem::path& path, std::size_t limit,
                 const std::function<void(std::string_view)>& take);

/// Reads at most `limit` bytes from the start of a file.
std::string read_file(const std::filesystem::path& path, std::size_t limit = std::string::npos);

/// A file that appears under its name only when it is complete. Until `commit` it has no name, so
/// a kill, a crash or a full disk leaves nothing behind.
class AtomicFile {
 public:
  /// Creates the folders that lead to `path`.
  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  int descriptor() const { return descriptor_; }
  /// Without `overwrite`, a file that took the name in the meantime is left alone.
  void commit(bool overwrite);

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_;
  int descriptor_ = -1;
  bool named_ = false;
};

void write_all(int descriptor, std::string_view bytes);
void write_file(const std::filesystem::path& path, std::string_view bytes, bool overwrite);

/// Throws if something is at `path` and may not be replaced.
void check_vacant(const std::filesystem::path& path, bool overwrite);

}  // namespace facesr
