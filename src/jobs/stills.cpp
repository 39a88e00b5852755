#include "jobs/stills.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "io/picture_reader.hpp"

namespace facesr {
namespace {

/// Stills carry no times, and tracking needs some.
constexpr double kStillsPerSecond = 25;

double seconds_of_still(int number) { return number / kStillsPerSecond; }

int stills_before(double seconds, std::span<const Input> pictures) {
  int count = 0;
  while (count < std::ssize(pictures) && seconds_of_still(count) < seconds) ++count;
  return count;
}

}  // namespace

Stills::Stills(std::span<const Input> pictures, const ClipOptions& options)
    : pictures_(pictures),
      first_(stills_before(options.start, pictures)),
      end_(stills_before(options.end.value_or(INFINITY), pictures)),
      next_(first_) {
  if (first_ >= end_) {
    fail(ErrorCode::bad_picture, "no still lies in that range; at {} a second, they last {} s",
         kStillsPerSecond, seconds_of_still(static_cast<int>(pictures.size())));
  }
}

std::optional<Frame> Stills::next() {
  if (next_ == end_) return std::nullopt;
  const std::filesystem::path& path = pictures_[next_].path;
  Image image = naming(path.string(), [&] { return read_picture(path); });
  if (next_ == first_) size_ = image.size();
  if (image.size() != size_) {
    fail(ErrorCode::bad_picture, "{} is {}x{}, but the first still is {}x{}", path.string(),
         image.width(), image.height(), size_.width, size_.height);
  }
  const int number = next_++;
  return Frame{std::move(image), seconds_of_still(number), number};
}

double Stills::fraction_read() const {
  return static_cast<double>(next_ - first_) / (end_ - first_);
}

}  // namespace facesr
