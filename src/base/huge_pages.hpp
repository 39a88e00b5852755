#pragma once

#include <sys/mman.h>

#include <memory_resource>

namespace facesr {

/// Memory for many arrays that are filled once and freed together. In pages of 2 MB it is several
/// times as quick to fill. What is never used costs nothing.
class HugePages {
 public:
  explicit HugePages(std::size_t bytes)
      : bytes_((bytes / kPage + 1) * kPage),
        block_(::operator new(bytes_, std::align_val_t{kPage})),
        resource_(block_, bytes_) {
    ::madvise(block_, bytes_, MADV_HUGEPAGE);
  }
  ~HugePages() { ::operator delete(block_, std::align_val_t{kPage}); }
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;

  std::pmr::memory_resource* resource() { return &resource_; }

 private:
  static constexpr std::size_t kPage = 2 << 20;

  std::size_t bytes_;
  void* block_;
  std::pmr::monotonic_buffer_resource resource_;
};

}  // namespace facesr
