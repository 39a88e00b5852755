#pragma once

#include <string_view>
#include <vector>

#include "facesr/image.hpp"

namespace facesr {

/// The segments of a JPEG picture, up to its first scan or as far as the bytes go.
class JpegHeader {
 public:
  explicit JpegHeader(std::string_view bytes);

  /// Empty if the bytes end before the frame is described.
  Size size() const { return size_; }
  int channels() const { return channels_; }
  /// What follows `name` in the first application segment that starts with it.
  std::string_view block(std::string_view name) const;

 private:
  std::vector<std::string_view> application_segments_;
  Size size_;
  int channels_ = 0;
};

/// Whether the file is raw Motion JPEG: pictures of one size end to end, which the first does not
/// list as its own parts.
bool is_motion_jpeg(std::string_view file);

}  // namespace facesr
