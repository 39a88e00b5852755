#pragma once

#include <memory>
#include <optional>

#include "io/formats.hpp"
#include "io/metadata.hpp"

namespace facesr {

/// A picture file whose header has been read and checked against the limits.
class PictureReader {
 public:
  /// "-" is standard input. A file of several pages is refused unless `page` (from 0) picks one.
  explicit PictureReader(const std::filesystem::path& path, std::optional<int> page = std::nullopt);
  ~PictureReader();
  PictureReader(const PictureReader&) = delete;
  PictureReader& operator=(const PictureReader&) = delete;

  /// As it will be once upright.
  Size size() const;
  int bytes_per_pixel() const;
  Metadata metadata() const;
  /// The hash of the whole file.
  std::string sha256() const;

  /// The pixels, upright, as grey or RGB with any alpha. A damaged file throws. Call it once.
  Image decode();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline Image read_picture(const std::filesystem::path& path) {
  return PictureReader(path).decode();
}

/// The stamp that facesr left in a result; empty for any other file.
std::string read_stamp(const std::filesystem::path& path);

}  // namespace facesr
