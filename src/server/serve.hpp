#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace facesr {

class VideoSupport;

struct ServeOptions {
  /// 0 takes a free one.
  int port = 0;
  bool no_open = false;
  /// The most that uploads and results may take on disk.
  double gigabytes = 32;
  /// Stop once there has been no request and no work for this long.
  std::optional<double> idle_minutes = std::nullopt;
};

struct ServeEvents {
  /// Hears the page's address, token included, once requests can be made.
  std::function<void(const std::string& address)> ready;
  std::function<void(std::string_view text)> note;
};

/// Serves the page and its API until the process is told to stop. `video` is null if clips cannot
/// be read. The process must have no other thread yet.
extern "C" [[gnu::visibility("default")]] void facesr_serve(const ServeOptions& options,
                                                            int threads, const VideoSupport* video,
                                                            const ServeEvents& events);

}  // namespace facesr
