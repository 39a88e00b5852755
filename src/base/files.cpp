#include "base/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/fail.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_from_errno(std::string_view action) {
  fail(ErrorCode::file, "cannot {}: {}", action, std::generic_category().message(errno));
}

[[noreturn]] void fail_in_the_way(const fs::path& path) {
  fail(ErrorCode::file, "{} already exists; use --overwrite to replace it", path.string());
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
  std::error_code reported_by_open;
  fs::create_directories(folder, reported_by_open);
  descriptor_ = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  // Memory cards and network shares have no nameless files; a hidden one is the next best.
  named_ = descriptor_ < 0;
  hidden_ = folder / fmt::format(".facesr-{}-{}.part", ::getpid(), static_cast<void*>(this));
  if (named_) descriptor_ = ::open(hidden_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_from_errno("write " + path_.string());
}

AtomicFile::~AtomicFile() {
  ::close(descriptor_);
  if (named_) ::unlink(hidden_.c_str());
}

void AtomicFile::commit(bool overwrite) {
  const auto link_to = [&](const fs::path& name) {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (!named_ && link_to(path_)) return;
  check_vacant(path_, overwrite);
  named_ = named_ || link_to(hidden_);
  if (!named_ || ::rename(hidden_.c_str(), path_.c_str()) != 0) {
    fail_from_errno("write " + path_.string());
  }
  named_ = false;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_from_errno("write the result");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void write_file(const fs::path& path, std::string_view bytes, bool overwrite) {
  AtomicFile file(path);
  write_all(file.descriptor(), bytes);
  file.commit(overwrite);
}

void check_vacant(const fs::path& path, bool overwrite) {
  std::error_code absent;
  if (!overwrite && fs::exists(fs::symlink_status(path, absent))) fail_in_the_way(path);
}

}  // namespace facesr
