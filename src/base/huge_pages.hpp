#pragma once

#include <sys/mman.h>

#include <memory>
#include <memory_resource>

namespace facesr {

inline constexpr std::size_t kHugePage = 2 << 20;

/// Touching memory for the first time takes a fault for each page, so huge ones are several times
/// as quick to fill. This asks for those that lie wholly inside the block.
inline void prefer_huge_pages(void* block, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, block, bytes) != nullptr)
    ::madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

/// Memory for many arrays that are filled once and freed together. What is never used costs
/// nothing.
class HugePages {
 public:
  explicit HugePages(std::size_t bytes)
      : bytes_((bytes / kHugePage + 1) * kHugePage),
        block_(::operator new(bytes_, std::align_val_t{kHugePage})),
        resource_(block_, bytes_) {
    prefer_huge_pages(block_, bytes_);
  }
  ~HugePages() { ::operator delete(block_, std::align_val_t{kHugePage}); }
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;

  std::pmr::memory_resource* resource() { return &resource_; }

 private:
  std::size_t bytes_;
  void* block_;
  std::pmr::monotonic_buffer_resource resource_;
};

}  // namespace facesr
