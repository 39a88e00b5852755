#include "io/codecs/tiff_directory.hpp"

#include <array>
#include <set>

#include "io/codecs/codecs.hpp"

namespace facesr {
namespace {

constexpr std::uint64_t kClassicTiff = 42, kBigTiff = 43;
constexpr int kExifPointer = 0x8769, kGpsPointer = 0x8825, kInteroperabilityPointer = 0xA005;

/// The bytes of one number. A rational is two of them.
std::size_t number_bytes(TiffType type) {
  constexpr std::array<std::size_t, 19> kBytes{0, 1, 1, 2, 4, 4, 1, 1, 2, 4,
                                               4, 4, 8, 4, 0, 0, 8, 8, 8};
  const auto index = static_cast<std::size_t>(type);
  return index < kBytes.size() ? kBytes[index] : 0;
}

std::size_t value_bytes(TiffType type) {
  constexpr auto kSignedRational = static_cast<TiffType>(10);
  return number_bytes(type) * (type == TiffType::rational || type == kSignedRational ? 2 : 1);
}

ByteOrder order_of(std::string_view file) {
  return file.starts_with("MM") ? ByteOrder::big : ByteOrder::little;
}

/// Appends the directory and all that it points to, and returns where it starts. `file` will lie at
/// `base`.
std::size_t append_tree(const TiffTree& tree, std::size_t offset_bytes, std::uint64_t base,
                        std::string& file) {
  const auto little = [](std::uint64_t value, std::size_t width) {
    return bytes_of(value, width, ByteOrder::little);
  };
  const auto align = [&] {
    file.resize(rounded_up(file.size(), 2));
    return base + file.size();
  };
  const bool big = offset_bytes == 8;
  std::map<int, TiffField> fields = tree.fields;
  for (const TiffTree& child : tree.children)
    fields[child.tag] = TiffField::of(big ? TiffType::uint64 : TiffType::uint32,
                                      {append_tree(child, offset_bytes, base, file)});

  std::string entries = little(fields.size(), big ? 8 : 2);
  for (auto& [tag, field] : fields) {
    entries += little(tag, 2) + little(static_cast<int>(field.type), 2) +
               little(field.bytes.size() / value_bytes(field.type), offset_bytes);
    if (field.bytes.size() <= offset_bytes) {
      field.bytes.resize(offset_bytes);
      entries += field.bytes;
    } else {
      entries += little(align(), offset_bytes);
      file += field.bytes;
    }
  }
  const std::size_t start = align();
  file += entries + little(0, offset_bytes);
  return start;
}

/// Copies the tags that can be moved, of which an EXIF block holds 64 KB in all.
TiffTree copy_of(const TiffDirectory& directory, const std::vector<int>& tags, int pointer) {
  // A maker's note is full of offsets into the file that it came from.
  constexpr int kMakerNote = 0x927C;
  constexpr std::size_t kMostBytes = 20'000;
  TiffTree tree{.fields = {}, .tag = pointer};
  std::size_t total = 0;
  for (const int tag : tags) {
    const std::size_t length = directory.bytes(tag).size();
    if (length == 0 || total + length > kMostBytes || tag == kMakerNote ||
        tag == kInteroperabilityPointer)
      continue;
    total += length;
    tree.fields[tag] = directory.field(tag);
  }
  return tree;
}

}  // namespace

bool starts_like_tiff(std::string_view start) {
  const std::uint64_t version = number_at(start, 2, 2, order_of(start));
  return (start.starts_with("II") || start.starts_with("MM")) &&
         (version == kClassicTiff || version == kBigTiff);
}

TiffField TiffField::of(TiffType type, const std::vector<std::uint64_t>& numbers) {
  TiffField field{type, {}};
  for (const std::uint64_t number : numbers)
    field.bytes += bytes_of(number, number_bytes(type), ByteOrder::little);
  return field;
}

TiffDirectory::TiffDirectory(std::string_view file)
    : file_(file),
      order_(order_of(file)),
      offset_bytes_(number_at(file, 2, 2, order_) == kBigTiff ? 8 : 4) {
  *this = at(number_at(file, offset_bytes_, offset_bytes_, order_));
}

TiffDirectory TiffDirectory::at(std::uint64_t offset) const {
  // libtiff takes a larger count for a sign that the offset is wrong.
  constexpr std::size_t kMostEntries = 4096;
  const std::size_t count_bytes = offset_bytes_ == 8 ? 8 : 2;
  const std::string_view rest = offset == 0 ? std::string_view() : slice(file_, offset);
  const std::size_t length =
      std::min<std::size_t>(number_at(rest, 0, count_bytes, order_), kMostEntries) * entry_bytes();
  TiffDirectory other = *this;
  other.entries_ = slice(rest, count_bytes, length);
  other.next_ = number_at(rest, count_bytes + length, offset_bytes_, order_);
  return other;
}

std::vector<TiffDirectory> TiffDirectory::chain() const {
  std::vector<TiffDirectory> all;
  std::set<const char*> seen;
  for (TiffDirectory next = *this;
       !next.entries_.empty() && seen.insert(next.entries_.data()).second; next = at(next.next_))
    all.push_back(next);
  return all;
}

TiffDirectory TiffDirectory::child(int tag, std::size_t index) const {
  return at(number(tag, index));
}

std::vector<int> TiffDirectory::tags() const {
  std::vector<int> all;
  for (std::size_t start = 0; start < entries_.size(); start += entry_bytes())
    all.push_back(static_cast<int>(number_at(entries_, start, 2, order_)));
  return all;
}

TiffDirectory::Entry TiffDirectory::entry(int tag) const {
  for (std::string_view rest = entries_; rest.size() >= entry_bytes();
       rest.remove_prefix(entry_bytes())) {
    if (static_cast<int>(number_at(rest, 0, 2, order_)) != tag) continue;
    const auto type = static_cast<TiffType>(number_at(rest, 2, 2, order_));
    const std::size_t length =
        std::min<std::size_t>(number_at(rest, 4, offset_bytes_, order_), file_.size()) *
        value_bytes(type);
    const std::string_view value = rest.substr(4 + offset_bytes_);
    const std::string_view bytes =
        length <= offset_bytes_ ? value.substr(0, length)
                                : slice(file_, number_at(value, 0, offset_bytes_, order_), length);
    return length > 0 && bytes.size() == length ? Entry{type, bytes} : Entry{};
  }
  return {};
}

std::size_t TiffDirectory::count(int tag) const {
  const auto [type, bytes] = entry(tag);
  return bytes.size() / value_bytes(type);
}

std::uint64_t TiffDirectory::number(int tag, std::size_t index) const {
  const auto [type, bytes] = entry(tag);
  return number_at(bytes, index * number_bytes(type), number_bytes(type), order_);
}

double TiffDirectory::fraction(int tag, std::size_t index) const {
  const std::uint64_t denominator = number(tag, 2 * index + 1);
  return denominator == 0
             ? 0
             : static_cast<double>(number(tag, 2 * index)) / static_cast<double>(denominator);
}

TiffField TiffDirectory::field(int tag) const {
  const auto [type, bytes] = entry(tag);
  std::vector<std::uint64_t> numbers;
  for (std::size_t start = 0; start < bytes.size(); start += number_bytes(type))
    numbers.push_back(number_at(bytes, start, number_bytes(type), order_));
  return TiffField::of(type, numbers);
}

std::string TiffTree::serialised() const {
  const auto [header, directories] = serialised_around(0, false);
  return header + directories;
}

std::pair<std::string, std::string> TiffTree::serialised_around(std::uint64_t gap,
                                                                bool big_tiff) const {
  const std::size_t offset_bytes = big_tiff ? 8 : 4;
  std::string directories;
  const std::size_t first =
      append_tree(*this, offset_bytes, tiff_header_bytes(big_tiff) + gap, directories);
  const TiffField version = big_tiff ? TiffField::of(TiffType::uint16, {kBigTiff, offset_bytes, 0})
                                     : TiffField::of(TiffType::uint16, {kClassicTiff});
  return {"II" + version.bytes + bytes_of(first, offset_bytes, ByteOrder::little), directories};
}

TiffTree descriptive_tags(const TiffDirectory& directory) {
  // Make, model, date, artist and copyright; name, description and software; Windows' five texts.
  const std::vector<int> tags{271, 272,   306,   315,   33432, 269,  270,
                              305, 40091, 40092, 40093, 40094, 40095};
  TiffTree tree = copy_of(directory, tags, 0);
  const auto add_child = [](TiffTree& parent, const TiffDirectory& child, int pointer) {
    TiffTree copy = copy_of(child, child.tags(), pointer);
    return !copy.fields.empty() ? &parent.children.emplace_back(std::move(copy)) : nullptr;
  };
  const TiffDirectory exif = directory.child(kExifPointer);
  if (TiffTree* added = add_child(tree, exif, kExifPointer))
    add_child(*added, exif.child(kInteroperabilityPointer), kInteroperabilityPointer);
  add_child(tree, directory.child(kGpsPointer), kGpsPointer);
  return tree;
}

}  // namespace facesr
