#include "io/codecs/heif_items.hpp"

#include <utility>

#include "io/bytes.hpp"

namespace facesr {
namespace {

using namespace std::string_literals;

/// The version and flags that start a "full" box.
constexpr std::size_t kVersionBytes = 4;

struct IsoBox {
  std::string_view type;
  std::string_view contents;
};

std::vector<IsoBox> boxes_in(std::string_view rest) {
  constexpr std::uint64_t kToTheEnd = 0, kLongSize = 1;
  std::vector<IsoBox> boxes;
  while (rest.size() >= 8) {
    const std::uint64_t stated = number_at(rest, 0, 4);
    const std::size_t header = stated == kLongSize ? 16 : 8;
    const std::size_t size = stated == kToTheEnd   ? rest.size()
                             : stated == kLongSize ? number_at(rest, 8, 8)
                                                   : stated;
    if (size < header) break;
    boxes.push_back({rest.substr(4, 4), slice(rest, header, size - header)});
    rest = slice(rest, size);
  }
  return boxes;
}

/// Takes big-endian numbers off the front of a box's contents.
struct BoxFields {
  std::uint64_t take(std::size_t width) {
    return number_at(std::exchange(rest, slice(rest, width)), 0, width);
  }
  /// Item numbers and counts have 16 bits in early versions of a box, and 32 in later ones.
  int take_id(bool wide) { return static_cast<int>(take(wide ? 4 : 2)); }

  std::string_view rest;
};

struct FullBox : BoxFields {
  explicit FullBox(std::string_view contents)
      : BoxFields{contents}, version(take(1)), flags(take(3)) {}

  std::uint64_t version;
  std::uint64_t flags;
};

std::string_view meta_boxes(std::string_view file) {
  return slice(box_at(file, {"meta"}), kVersionBytes);
}

void read_item_list(FullBox list, HeifFile& file) {
  list.take_id(list.version > 0);
  for (const IsoBox& box : boxes_in(list.rest)) {
    FullBox entry(box.contents);
    const int id = entry.take_id(entry.version > 2);
    file.items[id] = {.type = std::string(slice(entry.rest, 2, 4)),
                      .hidden = (entry.flags & 1) != 0};
  }
}

void read_references(const FullBox& list, HeifFile& file) {
  for (const IsoBox& box : boxes_in(list.rest)) {
    BoxFields fields{box.contents};
    std::vector<int>& targets =
        file.items[fields.take_id(list.version > 0)].references[std::string(box.type)];
    for (auto count = fields.take(2); count > 0 && !fields.rest.empty(); --count)
      targets.push_back(fields.take_id(list.version > 0));
  }
}

void read_properties(std::string_view boxes, HeifFile& file) {
  // Only profiles are longer, and libvips reads those. Each of a thousand tiles may have one.
  constexpr std::size_t kLongestProperty = 512;
  const std::vector<IsoBox> properties = boxes_in(box_at(boxes, {"ipco"}));
  FullBox list(box_at(boxes, {"ipma"}));
  const std::size_t width = (list.flags & 1) != 0 ? 2 : 1;
  const std::uint64_t essential = 1U << (8 * width - 1);
  for (auto items = list.take(4); items > 0 && !list.rest.empty(); --items) {
    HeifItem& item = file.items[list.take_id(list.version > 0)];
    for (auto count = list.take(1); count > 0; --count) {
      const std::uint64_t link = list.take(width), index = (link & ~essential) - 1;
      if (index < properties.size() && properties[index].contents.size() <= kLongestProperty)
        item.properties.push_back({make_box(properties[index].type, properties[index].contents),
                                   (link & essential) != 0});
    }
  }
}

std::string full_box(std::string_view type, const std::string& contents, int version = 0,
                     int flags = 0) {
  return make_box(type, bytes_of(version, 1) + bytes_of(flags, 3) + contents);
}

std::string item_list_box(const HeifFile& file) {
  std::string entries = bytes_of(file.items.size(), 2);
  for (const auto& [id, item] : file.items) {
    const std::string unnamed = bytes_of(id, 2) + bytes_of(0, 2) + item.type + '\0';
    entries += full_box("infe", item.type == "mime" ? unnamed + "application/rdf+xml\0"s : unnamed,
                        2, item.hidden ? 1 : 0);
  }
  return full_box("iinf", entries);
}

std::string references_box(const HeifFile& file) {
  std::string boxes;
  for (const auto& [id, item] : file.items) {
    for (const auto& [kind, targets] : item.references) {
      std::string fields = bytes_of(id, 2) + bytes_of(targets.size(), 2);
      for (const int target : targets) fields += bytes_of(target, 2);
      boxes += make_box(kind, fields);
    }
  }
  return full_box("iref", boxes);
}

std::string properties_box(const HeifFile& file) {
  constexpr int kWideLinks = 1, kEssential = 0x8000;
  std::map<std::string_view, int> numbers;
  std::string boxes, links;
  int described = 0;
  for (const auto& [id, item] : file.items) {
    if (item.properties.empty()) continue;
    ++described;
    links += bytes_of(id, 2) + bytes_of(item.properties.size(), 1);
    for (const HeifProperty& property : item.properties) {
      const auto [entry, is_new] = numbers.emplace(property.box, numbers.size() + 1);
      if (is_new) boxes += property.box;
      links += bytes_of(entry->second | (property.essential ? kEssential : 0), 2);
    }
  }
  return make_box("iprp", make_box("ipco", boxes) +
                              full_box("ipma", bytes_of(described, 4) + links, 0, kWideLinks));
}

std::string locations_box(const HeifFile& file, std::size_t offset) {
  constexpr int kFourByteOffsetsAndLengths = 0x4400, kThisFile = 0, kExtents = 1;
  std::string fields = bytes_of(kFourByteOffsetsAndLengths, 2) + bytes_of(file.items.size(), 2);
  for (const auto& [id, item] : file.items) {
    fields += bytes_of(id, 2) + bytes_of(kThisFile, 2) + bytes_of(kExtents, 2) +
              bytes_of(offset, 4) + bytes_of(item.data.size(), 4);
    offset += item.data.size();
  }
  return full_box("iloc", fields);
}

}  // namespace

std::string_view box_at(std::string_view boxes, std::initializer_list<std::string_view> path) {
  for (const std::string_view type : path) {
    const std::vector<IsoBox> inside = boxes_in(boxes);
    const auto found = std::ranges::find(inside, type, &IsoBox::type);
    boxes = found != inside.end() ? found->contents : std::string_view();
  }
  return boxes;
}

std::string make_box(std::string_view type, std::string_view contents) {
  return bytes_of(8 + contents.size(), 4).append(type).append(contents);
}

HeifFile HeifFile::outline_of(std::string_view file) {
  const std::string_view meta = meta_boxes(file);
  FullBox primary(box_at(meta, {"pitm"}));
  HeifFile result{.brands = std::string(box_at(file, {"ftyp"})),
                  .primary = primary.take_id(primary.version > 0),
                  .items = {}};
  read_item_list(FullBox(box_at(meta, {"iinf"})), result);
  read_references(FullBox(box_at(meta, {"iref"})), result);
  read_properties(box_at(meta, {"iprp"}), result);
  return result;
}

HeifFile HeifFile::read(std::string_view file) {
  HeifFile result = outline_of(file);
  FullBox list(box_at(meta_boxes(file), {"iloc"}));
  const std::uint64_t widths = list.take(2);
  const auto take_sized = [&](int nibble) { return list.take(widths >> (12 - 4 * nibble) & 0xF); };
  constexpr int kOffset = 0, kLength = 1, kBase = 2, kIndex = 3;
  for (int items = list.take_id(list.version > 1); items > 0; --items) {
    std::string& data = result.items[list.take_id(list.version > 1)].data;
    list.take(list.version > 0 ? 4 : 2);  // Where the data is: libheif puts pictures in "mdat".
    const std::uint64_t base = take_sized(kBase);
    for (auto extents = list.take(2); extents > 0; --extents) {
      if (list.version > 0) take_sized(kIndex);
      const std::uint64_t offset = take_sized(kOffset);
      data += slice(file, base + offset, take_sized(kLength));
    }
  }
  return result;
}

int HeifFile::add(HeifItem item) {
  return items.emplace(items.size() + 1, std::move(item)).first->first;
}

std::string HeifFile::header() const {
  std::size_t data_bytes = 0;
  for (const auto& [id, item] : items) data_bytes += item.data.size();
  const auto with_data_at = [&](std::size_t offset) {
    const std::string handler = full_box("hdlr", bytes_of(0, 4) + "pict" + std::string(13, '\0'));
    return make_box("ftyp", brands) +
           full_box("meta", handler + full_box("pitm", bytes_of(primary, 2)) +
                                locations_box(*this, offset) + item_list_box(*this) +
                                references_box(*this) + properties_box(*this)) +
           bytes_of(8 + data_bytes, 4) + "mdat";
  };
  return with_data_at(with_data_at(0).size());
}

}  // namespace facesr
