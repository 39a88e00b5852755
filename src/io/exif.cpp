#include "io/exif.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace facesr {
namespace {

constexpr std::array kCreditTags{EXIF_TAG_ARTIST,
                                 EXIF_TAG_XP_AUTHOR,
                                 EXIF_TAG_COPYRIGHT,
                                 EXIF_TAG_DATE_TIME,
                                 EXIF_TAG_DATE_TIME_ORIGINAL,
                                 EXIF_TAG_DATE_TIME_DIGITIZED,
                                 EXIF_TAG_OFFSET_TIME_ORIGINAL,
                                 EXIF_TAG_SUB_SEC_TIME_ORIGINAL,
                                 EXIF_TAG_MAKE,
                                 EXIF_TAG_MODEL,
                                 EXIF_TAG_COLOR_SPACE};

constexpr std::array kGeometryTags{EXIF_TAG_ORIENTATION,       EXIF_TAG_IMAGE_WIDTH,
                                   EXIF_TAG_IMAGE_LENGTH,      EXIF_TAG_PIXEL_X_DIMENSION,
                                   EXIF_TAG_PIXEL_Y_DIMENSION, EXIF_TAG_X_RESOLUTION,
                                   EXIF_TAG_Y_RESOLUTION,      EXIF_TAG_RESOLUTION_UNIT,
                                   EXIF_TAG_SUBJECT_AREA,      EXIF_TAG_SUBJECT_LOCATION};

/// The GPS directory reuses other tags' numbers.
bool is_among(const ExifEntry* entry, const auto& tags) {
  const ExifIfd directory = exif_entry_get_ifd(entry);
  return (directory == EXIF_IFD_0 || directory == EXIF_IFD_EXIF) &&
         std::ranges::contains(tags, entry->tag);
}

void remove_entry(ExifEntry* entry) { exif_content_remove_entry(entry->parent, entry); }

std::string text_of(const ExifEntry* entry) {
  if (entry == nullptr || entry->format != EXIF_FORMAT_ASCII) return {};
  const std::string_view value(reinterpret_cast<const char*>(entry->data), entry->size);
  return std::string(value.substr(0, value.find('\0')));
}

int number_of(const ExifEntry* entry) {
  if (entry == nullptr) return 0;
  const ExifByteOrder order = exif_data_get_byte_order(entry->parent->parent);
  if (entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
    return exif_get_short(entry->data, order);
  const bool is_long = entry->format == EXIF_FORMAT_LONG && entry->size >= 4;
  return is_long ? static_cast<int>(exif_get_long(entry->data, order)) : 0;
}

}  // namespace

Exif::Exif(std::string block) {
  if (!block.starts_with("Exif")) block.insert(0, kExifPrefix);
  exif_data_unset_option(data_.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data_.get(), reinterpret_cast<const unsigned char*>(block.data()),
                      block.size());
}

std::string Exif::text(ExifTag tag) const { return text_of(exif_data_get_entry(data_, tag)); }

int Exif::number(ExifTag tag) const { return number_of(exif_data_get_entry(data_, tag)); }

double Exif::pixels_per_mm() const {
  constexpr int kNoUnit = 1, kCentimetres = 3;
  const int unit = number(EXIF_TAG_RESOLUTION_UNIT);
  const ExifEntry* entry = exif_content_get_entry(data_->ifd[EXIF_IFD_0], EXIF_TAG_X_RESOLUTION);
  if (unit == kNoUnit || entry == nullptr || entry->format != EXIF_FORMAT_RATIONAL ||
      entry->size < 8)
    return 0;
  const auto [pixels, units] =
      exif_get_rational(entry->data, exif_data_get_byte_order(data_.get()));
  return units == 0 ? 0 : pixels / (units * (unit == kCentimetres ? 10 : 25.4));
}

int Exif::orientation() const {
  // The thumbnail may have one of its own.
  const int stated =
      number_of(exif_content_get_entry(data_->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION));
  return stated >= 1 && stated <= 8 ? stated : 1;
}

bool Exif::means_adobe_rgb() const {
  constexpr int kSrgb = 1, kAdobeRgb = 2;
  const int space = number(EXIF_TAG_COLOR_SPACE);
  const ExifEntry* rules = exif_content_get_entry(data_->ifd[EXIF_IFD_INTEROPERABILITY],
                                                  EXIF_TAG_INTEROPERABILITY_INDEX);
  return space == kAdobeRgb || (space != kSrgb && text_of(rules) == "R03");
}

void Exif::keep_credit_only() {
  for (ExifEntry* entry : entries()) {
    if (!is_among(entry, kCreditTags)) remove_entry(entry);
  }
  remove_thumbnail();
}

void Exif::remove_geometry() {
  for (ExifEntry* entry : entries()) {
    if (is_among(entry, kGeometryTags) || entry->tag == EXIF_TAG_ORIENTATION) remove_entry(entry);
  }
}

void Exif::set_resolution(double pixels_per_mm) {
  constexpr ExifLong kDenominator = 100;
  const ExifRational per_inch{
      static_cast<ExifLong>(std::lround(25.4 * pixels_per_mm * kDenominator)), kDenominator};
  for (const ExifTag tag :
       {EXIF_TAG_X_RESOLUTION, EXIF_TAG_Y_RESOLUTION, EXIF_TAG_RESOLUTION_UNIT}) {
    const std::unique_ptr<ExifEntry, void (*)(ExifEntry*)> entry(exif_entry_new(),
                                                                 exif_entry_unref);
    entry->tag = tag;
    exif_content_add_entry(data_->ifd[EXIF_IFD_0], entry.get());
    exif_entry_initialize(entry.get(), tag);  // The unit starts as inches.
    if (entry->format == EXIF_FORMAT_RATIONAL)
      exif_set_rational(entry->data, exif_data_get_byte_order(data_.get()), per_inch);
  }
}

std::vector<std::string> Exif::shrink_to(std::size_t bytes) {
  std::vector<std::string> removed;
  while (block().size() > bytes) {
    ExifEntry* largest = std::ranges::max(entries(), {}, &ExifEntry::size);
    if (data_->size > largest->size) {
      removed.emplace_back("the thumbnail");
      remove_thumbnail();
    } else {
      const char* name = exif_tag_get_name_in_ifd(largest->tag, exif_entry_get_ifd(largest));
      removed.emplace_back(name != nullptr ? name : "an EXIF tag");
      remove_entry(largest);
    }
  }
  return removed;
}

std::string Exif::block() const {
  if (entries().empty()) return {};
  unsigned char* bytes = nullptr;
  unsigned length = 0;
  exif_data_save_data(data_.get(), &bytes, &length);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
  return {reinterpret_cast<const char*>(bytes), length};
}

std::vector<ExifEntry*> Exif::entries() const {
  std::vector<ExifEntry*> all;
  for (const ExifContent* directory : data_->ifd)
    all.insert(all.end(), directory->entries, directory->entries + directory->count);
  return all;
}

void Exif::remove_thumbnail() {
  std::free(std::exchange(data_->data, nullptr));
  data_->size = 0;
}

}  // namespace facesr
