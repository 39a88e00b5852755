#include "io/metadata.hpp"
#include "io/glib_string.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <memory>
#include <pugixml.hpp>
#include <sstream>
#include <utility>
#include <vector>

namespace facesr {
namespace {

using namespace std::string_view_literals;

constexpr std::array kKeptExifTags{EXIF_TAG_ARTIST,
                                   EXIF_TAG_COPYRIGHT,
                                   EXIF_TAG_DATE_TIME,
                                   EXIF_TAG_DATE_TIME_ORIGINAL,
                                   EXIF_TAG_DATE_TIME_DIGITIZED,
                                   EXIF_TAG_OFFSET_TIME_ORIGINAL,
                                   EXIF_TAG_SUB_SEC_TIME_ORIGINAL,
                                   EXIF_TAG_MAKE,
                                   EXIF_TAG_MODEL,
                                   EXIF_TAG_COLOR_SPACE};

constexpr std::array kKeptXmpProperties{"dc:creator"sv,
                                        "dc:rights"sv,
                                        "photoshop:Credit"sv,
                                        "photoshop:Source"sv,
                                        "photoshop:DateCreated"sv,
                                        "exif:DateTimeOriginal"sv,
                                        "xmp:CreateDate"sv,
                                        "xmpRights:UsageTerms"sv,
                                        "xmpRights:WebStatement"sv,
                                        "xmpRights:Marked"sv};

constexpr const char* kStampProperty = "facesr:Stamp";
constexpr const char* kEmptyXmp =
    R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
    R"(<rdf:Description rdf:about="" xmlns:facesr="urn:facesr:1" xmlns:dc="http://purl.org/dc/elements/1.1/")"
    R"( xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/")"
    R"( xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:xmpRights="http://ns.adobe.com/xap/1.0/rights/"/>)"
    R"(</rdf:RDF></x:xmpmeta>)";

class Exif {
 public:
  explicit Exif(std::string block) {
    if (!block.starts_with("Exif")) block.insert(0, "Exif\0\0"sv);
    exif_data_unset_option(data_.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(data_.get(), reinterpret_cast<const unsigned char*>(block.data()),
                        block.size());
  }

  std::string text(ExifTag tag) const {
    const ExifEntry* entry = exif_data_get_entry(data_, tag);
    if (entry == nullptr || entry->format != EXIF_FORMAT_ASCII) return {};
    const std::string_view value(reinterpret_cast<const char*>(entry->data), entry->size);
    return std::string(value.substr(0, value.find('\0')));
  }

  /// The block again, with only what a result may carry; empty if that is nothing.
  std::string filtered(bool keep_all) {
    bool any = false;
    for (int ifd = 0; ifd < EXIF_IFD_COUNT; ++ifd) {
      ExifContent* content = data_->ifd[ifd];
      for (ExifEntry* entry : std::vector(content->entries, content->entries + content->count)) {
        const bool listed = (ifd == EXIF_IFD_0 || ifd == EXIF_IFD_EXIF) &&
                            std::ranges::count(kKeptExifTags, entry->tag) > 0;
        const bool keep = keep_all ? entry->tag != EXIF_TAG_ORIENTATION : listed;
        if (!keep) exif_content_remove_entry(content, entry);
        any = any || keep;
      }
    }
    if (!any) return {};
    if (!keep_all) {
      std::free(std::exchange(data_->data, nullptr));  // The thumbnail.
      data_->size = 0;
    }
    unsigned char* bytes = nullptr;
    unsigned length = 0;
    exif_data_save_data(data_.get(), &bytes, &length);
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
    return {reinterpret_cast<const char*>(bytes), length};
  }

 private:
  std::unique_ptr<ExifData, void (*)(ExifData*)> data_{exif_data_new(), exif_data_unref};
};

/// One text field of an IPTC block's application record.
std::string iptc_field(std::string_view block, char dataset) {
  const std::size_t at = block.find(std::string{'\x1C', '\x02', dataset});
  if (at == block.npos || at + 5 > block.size()) return {};
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(block[at + i]); };
  return std::string(block.substr(at + 5, byte(3) * 256 + byte(4)));
}

/// "2020:01:31 12:00:00" and "20200131" in XMP's form.
std::string iso_date(std::string date) {
  if (date.size() == 8) return date.insert(6, 1, '-').insert(4, 1, '-');
  if (date.size() != 19) return {};
  date[4] = date[7] = '-';
  date[10] = 'T';
  return date;
}

/// Older files write their credits in Latin-1; XML needs UTF-8.
std::string as_utf8(const std::string& text) {
  if (g_utf8_validate(text.c_str(), -1, nullptr) != 0) return text;
  return take_string(g_convert(text.c_str(), -1, "UTF-8", "ISO-8859-1", nullptr, nullptr, nullptr));
}

class Xmp {
 public:
  Xmp() {
    document_.load_string(kEmptyXmp);
    own_ = document_.first_child().first_child().first_child();
  }

  /// A property may be written as an attribute or as an element.
  void copy_from(std::string_view packet, bool keep_all) {
    pugi::xml_document source;
    source.load_buffer(packet.data(), packet.size());
    const auto kept = [&](std::string_view name) {
      return keep_all ? name != "tiff:Orientation" && name != kStampProperty &&
                            name != "rdf:about" && !name.starts_with("xmlns")
                      : std::ranges::count(kKeptXmpProperties, name) > 0;
    };
    for (const pugi::xpath_node& found : source.select_nodes("//rdf:RDF/rdf:Description")) {
      for (const pugi::xml_attribute& attribute : found.node().attributes()) {
        if (kept(attribute.name())) add(attribute.name(), attribute.value());
      }
      for (const pugi::xml_node& element : found.node().children()) {
        if (kept(element.name()) && !own_.child(element.name())) own_.append_copy(element);
      }
    }
    if (!keep_all) return;
    for (const pugi::xpath_node& space : source.select_nodes("//rdf:RDF | //rdf:Description")) {
      for (const pugi::xml_attribute& attribute : space.node().attributes()) {
        if (std::string_view(attribute.name()).starts_with("xmlns:") &&
            !own_.attribute(attribute.name())) {
          own_.append_copy(attribute);
        }
      }
    }
  }

  /// Adds a property that has a value and is not there yet, inside a container if one is named.
  void add(const char* name, const std::string& value, const char* container = nullptr) {
    if (value.empty() || own_.child(name)) return;
    pugi::xml_node node = own_.append_child(name);
    if (container != nullptr) node = node.append_child(container).append_child("rdf:li");
    if (container != nullptr && container == "rdf:Alt"sv)
      node.append_attribute("xml:lang") = "x-default";
    node.text() = as_utf8(value).c_str();
  }

  std::string packet() const {
    std::ostringstream text;
    text << "<?xpacket begin=\"\xEF\xBB\xBF\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>";
    document_.save(text, "", pugi::format_raw | pugi::format_no_declaration);
    text << "<?xpacket end=\"w\"?>";
    return text.str();
  }

 private:
  pugi::xml_document document_;
  pugi::xml_node own_;
};

}  // namespace

Metadata metadata_for_result(const Metadata& source, std::string_view stamp, double zoom,
                             bool keep_all) {
  Exif exif(source.exif);
  // XMP is the one block that every format holds, so the credit is repeated there.
  Xmp xmp;
  xmp.add(kStampProperty, std::string(stamp));
  xmp.copy_from(source.xmp, keep_all);
  for (const std::string& artist :
       {exif.text(EXIF_TAG_ARTIST), source.artist, iptc_field(source.iptc, 80)}) {
    xmp.add("dc:creator", artist, "rdf:Seq");
  }
  for (const std::string& rights :
       {exif.text(EXIF_TAG_COPYRIGHT), source.copyright, iptc_field(source.iptc, 116)}) {
    xmp.add("dc:rights", rights, "rdf:Alt");
  }
  for (const std::string& date :
       {exif.text(EXIF_TAG_DATE_TIME_ORIGINAL), source.captured, iptc_field(source.iptc, 55)}) {
    xmp.add("exif:DateTimeOriginal", iso_date(date));
  }
  xmp.add("photoshop:Credit", iptc_field(source.iptc, 110));

  Metadata result;
  result.icc = source.icc;
  result.exif = exif.filtered(keep_all);
  result.xmp = xmp.packet();
  result.iptc = keep_all ? source.iptc : "";
  result.pixels_per_mm = source.pixels_per_mm * zoom;
  return result;
}

std::string stamp_in(std::string_view xmp) {
  pugi::xml_document document;
  document.load_buffer(xmp.data(), xmp.size());
  return document.select_node("//facesr:Stamp").node().text().get();
}

}  // namespace facesr
