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
  /// Of what has been written so far.
  std::size_t size() const;
  std::string read(std::size_t offset, std::size_t length) const;

  /// Waits until the disk has the bytes, so that a power cut cannot leave the name without them.
  /// It takes milliseconds, which is more than a small picture does.
  void flush() const;
  /// Without `overwrite`, a file that has the name is left alone. That is an error unless it holds
  /// these very bytes, as when another run was first, or none, as after a power cut.
  void commit(bool overwrite);

 private:
  bool link_to(const std::filesystem::path& name) const;
  bool has_twin_in_place() const;
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path hidden_;
  int descriptor_ = -1;
  bool named_ = false;
};

void write_all(int descriptor, std::string_view bytes);
/// Throws if a write has failed unseen. Network disks tell of that only when a file is closed.
void check_written(int descriptor, std::string_view name);
/// Atomic, and flushed.
void write_file(const std::filesystem::path& path, std::string_view bytes, bool overwrite);

/// Throws if something is at `path` and may not be replaced. An empty file may.
void check_vacant(const std::filesystem::path& path, bool overwrite);
/// Throws, with the cause, if no file can be made at `path`. It makes nothing itself.
void check_creatable(const std::filesystem::path& path);

/// The absolute path with links resolved, as far as it exists, and no slash at its end.
std::filesystem::path resolved(const std::filesystem::path& path);

}  // namespace facesr
