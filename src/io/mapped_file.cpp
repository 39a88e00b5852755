#include "io/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.hpp"

namespace facesr {

MappedFile::MappedFile(const std::filesystem::path& path) {
  constexpr std::size_t kWorthMapping = 1 << 20;
  std::error_code no_size;
  const std::size_t size = std::filesystem::file_size(path, no_size);
  if (path != "-" && !no_size && size >= kWorthMapping) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    void* mapping = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ::close(descriptor);
    if (mapping != MAP_FAILED) {
      mapping_ = mapping;
      bytes_ = {static_cast<const char*>(mapping), size};
      return;
    }
  }
  bytes_ = piped_ = read_file(path == "-" ? "/dev/stdin" : path);
}

MappedFile::~MappedFile() {
  if (mapping_ != nullptr) ::munmap(mapping_, bytes_.size());
}

void MappedFile::release_pages() const {
  if (mapping_ != nullptr) ::madvise(mapping_, bytes_.size(), MADV_DONTNEED);
}

}  // namespace facesr
