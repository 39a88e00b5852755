#pragma once

#include <string>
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
  const std::string& comment() const { return comment_; }
  /// What follows `name` in each application segment that starts with it.
  std::vector<std::string_view> blocks(std::string_view name) const;
  /// The first of those, or nothing.
  std::string_view block(std::string_view name) const;

 private:
  std::vector<std::string_view> application_segments_;
  std::string comment_;
  Size size_;
  int channels_ = 0;
};

/// Whether the file is raw Motion JPEG: pictures of one size end to end, which the first does not
/// list as its own parts.
bool is_motion_jpeg(std::string_view file);

/// The pixels of a grey, colour or (unconverted) CMYK picture. Throws `CodecError` if any had
/// to be made up; irregularities that cost no pixel pass.
Image decode_jpeg(std::string_view bytes, Size size, int channels);

}  // namespace facesr
