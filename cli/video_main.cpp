#include "commands.hpp"
#include "video/ffmpeg_support.hpp"

int main(int argc, char** argv) {
  return facesr::cli::run(argc, argv, {.video = &facesr::ffmpeg_support()});
}
