#include "base/fail.hpp"
#include "io/codecs/codecs.hpp"

namespace facesr {

int choose_page(std::optional<int> page, int count) {
  if (count > 1 && !page)
    fail(ErrorCode::bad_picture, "it has {} pages or frames; pick one with --page, from 0", count);
  if (page >= count)
    fail(ErrorCode::bad_picture, "it has no page {}; its last is {}", *page, count - 1);
  return page.value_or(0);
}

void require_first_frame(std::optional<int> page, int frames) {
  if (page != 0) {
    fail(ErrorCode::bad_picture,
         "it is an animation of {} frames, of which only the first can be read; --page 0 takes it",
         frames);
  }
}

}  // namespace facesr
