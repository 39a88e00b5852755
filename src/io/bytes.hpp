#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace facesr {

enum class ByteOrder { big, little };

/// The memory of a vector of numbers.
template <class Number>
std::string_view chars_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

/// Up to `length` bytes from `offset`: fewer, or none, where the data ends first.
inline std::string_view slice(std::string_view bytes, std::size_t offset,
                              std::size_t length = std::string_view::npos) {
  return bytes.substr(std::min(offset, bytes.size()), length);
}

/// An unsigned number of `width` bytes; 0 if the data ends first.
inline std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t width,
                               ByteOrder order = ByteOrder::big) {
  const std::string_view field = slice(bytes, offset, width);
  if (field.size() < width) return 0;
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < width; ++i) {
    value =
        value << 8 | static_cast<std::uint8_t>(field[order == ByteOrder::big ? i : width - 1 - i]);
  }
  return value;
}

constexpr std::size_t rounded_up(std::size_t length, std::size_t multiple) {
  return (length + multiple - 1) / multiple * multiple;
}

/// The reverse of `number_at`.
inline std::string bytes_of(std::uint64_t value, std::size_t width,
                            ByteOrder order = ByteOrder::big) {
  std::string field(width, 0);
  for (std::size_t i = 0; i < width; ++i, value >>= 8)
    field[order == ByteOrder::big ? width - 1 - i : i] = static_cast<char>(value);
  return field;
}

}  // namespace facesr
