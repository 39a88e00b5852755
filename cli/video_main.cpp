#include <malloc.h>

#include "commands.hpp"
#include "video/ffmpeg_support.hpp"

int main(int argc, char** argv) {
  // Every frame needs the same large blocks, which glibc would hand back and fault in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  return facesr::cli::run(argc, argv, {.video = &facesr::ffmpeg_support()});
}
