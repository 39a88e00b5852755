#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

#include "facesr/face.hpp"

/// Readers of options' values. Each gives nothing unless all of the text is such a value.
namespace facesr {

/// Always in decimal: frame 010 is frame 10.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

/// X,Y,W,H with a positive width and height.
std::optional<Box> parse_box(std::string_view text);
/// The same in whole pixels, none of them negative.
std::optional<Rect> parse_rect(std::string_view text);
/// WIDTHxHEIGHT
std::optional<Size> parse_size(std::string_view text);
/// Seconds, or [HH:]MM:SS.s
std::optional<double> parse_time(std::string_view text);

}  // namespace facesr
