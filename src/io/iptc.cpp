#include "io/iptc.hpp"

#include "io/bytes.hpp"

namespace facesr {
namespace {

constexpr std::string_view kResourceStart = "8BIM";
constexpr int kIptcResource = 0x0404;
constexpr char kRecordStart = '\x1C';
constexpr int kApplicationRecord = 2;

}  // namespace

std::string_view iptc_records(std::string_view block) {
  if (block.starts_with(kPhotoshopPrefix)) block.remove_prefix(kPhotoshopPrefix.size());
  while (block.starts_with(kResourceStart)) {
    const std::size_t after_name = 6 + rounded_up(1 + number_at(block, 6, 1), 2);
    const std::size_t length = number_at(block, after_name, 4);
    if (number_at(block, 4, 2) == kIptcResource) return slice(block, after_name + 4, length);
    block = slice(block, after_name + 4 + rounded_up(length, 2));
  }
  return block.starts_with(kRecordStart) ? block : std::string_view();
}

std::string iptc_for_jpeg(std::string_view block) {
  if (block.empty() || block.starts_with(kPhotoshopPrefix)) return std::string(block);
  const std::string_view records = iptc_records(block);
  std::string segment = std::string(kPhotoshopPrefix).append(kResourceStart) +
                        bytes_of(kIptcResource, 2) + bytes_of(0, 2) + bytes_of(records.size(), 4);
  return segment.append(records).append(records.size() % 2, '\0');
}

std::vector<std::string> iptc_values(std::string_view block, int dataset) {
  constexpr std::size_t kLongLength = 0x8000;
  std::vector<std::string> values;
  for (std::string_view rest = iptc_records(block); rest.starts_with(kRecordStart);) {
    std::size_t start = 5, length = number_at(rest, 3, 2);
    if (length >= kLongLength) {
      start += length - kLongLength;
      length = number_at(rest, 5, length - kLongLength);
    }
    if (number_at(rest, 1, 1) == kApplicationRecord &&
        static_cast<int>(number_at(rest, 2, 1)) == dataset)
      values.emplace_back(slice(rest, start, length));
    rest = slice(slice(rest, start), length);
  }
  return values;
}

}  // namespace facesr
