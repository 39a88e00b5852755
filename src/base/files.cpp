#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "base/fail.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_from_errno(std::string_view action, int error = errno) {
  // FAT and Windows shares refuse names with a colon or a question mark in this way.
  fail(ErrorCode::file, "cannot {}: {}", action,
       error == EINVAL ? "the disk does not allow that name or operation"
                       : std::generic_category().message(error));
}

[[noreturn]] void fail_to_create(const fs::path& path, int error) {
  // "No such file" would mislead: of course there is none yet.
  if (error == ENOENT)
    fail(ErrorCode::file, "cannot write {}: no file or folder can be made there", path.string());
  fail_from_errno("write " + path.string(), error);
}

}  // namespace

void read_blocks(const fs::path& path, std::size_t limit,
                 const std::function<void(std::string_view)>& take) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) fail_from_errno("open it");
  std::array<char, 1 << 16> block;
  while (const std::size_t count =
             std::fread(block.data(), 1, std::min(block.size(), limit), file.get())) {
    take({block.data(), count});
    limit -= count;
  }
  if (std::ferror(file.get()) != 0) fail_from_errno("read it");
}

std::string read_file(const fs::path& path, std::size_t limit) {
  std::string bytes;
  read_blocks(path, limit, [&](std::string_view block) { bytes += block; });
  return bytes;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  const fs::path folder = fs::absolute(path_).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_create(path_, error.value());
  descriptor_ = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  // Memory cards and network shares have no nameless files; a hidden one is the next best.
  named_ = descriptor_ < 0;
  // Process numbers repeat among containers and hosts that share a folder.
  static const unsigned salt = std::random_device()();
  hidden_ =
      folder / fmt::format(".facesr-{:x}-{}-{}.part", salt, ::getpid(), static_cast<void*>(this));
  if (named_) descriptor_ = ::open(hidden_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_create(path_, errno);
}

AtomicFile::~AtomicFile() {
  ::close(descriptor_);
  if (named_) ::unlink(hidden_.c_str());
}

std::size_t AtomicFile::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail_to_write();
  return status.st_size;
}

std::string AtomicFile::read(std::size_t offset, std::size_t length) const {
  std::string bytes(length, '\0');
  if (::pread(descriptor_, bytes.data(), length, static_cast<off_t>(offset)) != std::ssize(bytes))
    fail_from_errno("read back " + path_.string());
  return bytes;
}

void AtomicFile::flush() const {
  // EINVAL is from a file system that has nothing to flush.
  if (::fdatasync(descriptor_) != 0 && errno != EINVAL) fail_to_write();
}

void AtomicFile::commit(bool overwrite) {
  check_written(descriptor_, path_.native());
  if (!named_ && link_to(path_)) return;
  if (named_ &&
      ::renameat2(AT_FDCWD, hidden_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE) == 0) {
    named_ = false;
    return;
  }
  if (!overwrite && has_twin_in_place()) return;
  check_vacant(path_, overwrite);
  named_ = named_ || link_to(hidden_);
  if (!named_ || ::rename(hidden_.c_str(), path_.c_str()) != 0) fail_to_write();
  named_ = false;
}

bool AtomicFile::link_to(const fs::path& name) const {
  const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
  return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool AtomicFile::has_twin_in_place() const {
  std::error_code absent;
  const std::size_t length = size();
  if (fs::file_size(path_, absent) != length) return false;
  bool same = true;
  std::size_t offset = 0;
  read_blocks(path_, length, [&](std::string_view block) {
    same = same && block == read(offset, block.size());
    offset += block.size();
  });
  return same;
}

void AtomicFile::fail_to_write() const {
  const int error = errno;
  fail_from_errno("write " + path_.string(), error);
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_from_errno("write the result");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void check_written(int descriptor, std::string_view name) {
  // Closing a copy reports as much, and leaves the file open.
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || ::close(copy) != 0) fail_from_errno(fmt::format("write {}", name));
}

void write_file(const fs::path& path, std::string_view bytes, bool overwrite) {
  check_vacant(path, overwrite);
  AtomicFile file(path);
  write_all(file.descriptor(), bytes);
  file.flush();
  file.commit(overwrite);
}

void check_vacant(const fs::path& path, bool overwrite) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return;
  if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) {
    fail(ErrorCode::file, "{} is {}, so no file can take its name", path.string(),
         S_ISDIR(status.st_mode) ? "a folder" : "a device or a pipe");
  }
  if (!overwrite && status.st_size > 0)
    fail(ErrorCode::file, "{} already exists; use --overwrite to replace it", path.string());
}

void check_creatable(const fs::path& path) {
  // Missing folders will be made, so the nearest one that exists decides.
  for (fs::path folder = path.parent_path();; folder = folder.parent_path()) {
    if (::access((folder / ".").c_str(), W_OK | X_OK) == 0) return;
    if (errno != ENOENT || folder.empty()) fail_to_create(path, errno);
  }
}

fs::path resolved(const fs::path& path) {
  const fs::path full = path.empty() ? fs::current_path() : fs::absolute(path);
  std::error_code unresolvable;
  const fs::path result = fs::weakly_canonical(full, unresolvable);
  return unresolvable ? full : result.has_filename() ? result : result.parent_path();
}

}  // namespace facesr
