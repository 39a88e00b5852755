#include "jobs/values.hpp"

#include <algorithm>
#include <vector>

#include "pipeline/limits.hpp"

namespace facesr {
namespace {

/// Empty if any of them is no number.
template <class Number>
std::vector<Number> parse_numbers(std::string_view text, std::string_view separators) {
  std::vector<Number> numbers;
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t to = std::min(text.find_first_of(separators, from), text.size());
    const std::optional<Number> number = parse_number<Number>(text.substr(from, to - from));
    if (!number) return {};
    numbers.push_back(*number);
    from = to + 1;
  }
  return numbers;
}

}  // namespace

std::optional<Box> parse_box(std::string_view text) {
  const std::vector<float> n = parse_numbers<float>(text, ",");
  if (n.size() != 4 || n[2] <= 0 || n[3] <= 0) return std::nullopt;
  return Box{n[0], n[1], n[2], n[3]};
}

std::optional<Rect> parse_rect(std::string_view text) {
  const std::vector<int> n = parse_numbers<int>(text, ",");
  if (!parse_box(text) || n.empty() || std::ranges::min(n) < 0 ||
      std::ranges::max(n) > kMaxInputSide)
    return std::nullopt;
  return Rect{n[0], n[1], n[2], n[3]};
}

std::optional<Size> parse_size(std::string_view text) {
  const std::vector<int> n = parse_numbers<int>(text, "xX");
  if (n.size() != 2) return std::nullopt;
  return Size{n[0], n[1]};
}

std::optional<double> parse_time(std::string_view text) {
  // Over thirty years, and still few enough for any clock's ticks to be counted in 64 bits.
  constexpr double kLatest = 1e9;
  const std::vector<double> parts = parse_numbers<double>(text, ":");
  if (parts.empty() || parts.size() > 3) return std::nullopt;
  double seconds = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool misplaced_fraction = i + 1 < parts.size() && parts[i] != std::floor(parts[i]);
    if (std::signbit(parts[i]) || (i > 0 && parts[i] >= 60) || misplaced_fraction)
      return std::nullopt;
    seconds = 60 * seconds + parts[i];
  }
  if (seconds > kLatest) return std::nullopt;
  // To the microsecond, so that 1:00.1 and 60.1 are the same number and resume each other.
  return std::round(seconds * 1e6) / 1e6;
}

}  // namespace facesr
