#include "io/metadata.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <optional>

#include "io/exif.hpp"
#include "io/iptc.hpp"
#include "io/xmp.hpp"

namespace facesr {
namespace {

/// One fact, and where each kind of block keeps it. XMP is the one block that every format holds,
/// so each fact is repeated there.
struct Fact {
  const char* property;
  std::string_view container = {};
  std::optional<ExifTag> exif = {};
  std::optional<int> iptc = {};
  std::string_view keyword = {};
  /// Free text may tell where a picture was taken, so it is kept only on request.
  bool on_request = false;
};

constexpr const char* kStampProperty = "facesr:Stamp";
constexpr const char* kSourceTypeProperty = "Iptc4xmpExt:DigitalSourceType";
constexpr std::string_view kCaptureDate = "exif:DateTimeOriginal";

// clang-format off
constexpr auto kFacts = std::to_array<Fact>({
    {"dc:creator",            "rdf:Seq", EXIF_TAG_ARTIST,             80,  "Author"},
    {"dc:rights",             "rdf:Alt", EXIF_TAG_COPYRIGHT,          116, "Copyright"},
    {"exif:DateTimeOriginal", {},        EXIF_TAG_DATE_TIME_ORIGINAL, 55,  "Creation Time"},
    {"tiff:Make",             {},        EXIF_TAG_MAKE,               {},  "Make"},
    {"tiff:Model",            {},        EXIF_TAG_MODEL,              {},  "Model"},
    {"photoshop:Credit",      {},        {},                          110},
    {"photoshop:Source",      {},        {},                          115},
    {"photoshop:DateCreated"},
    {"xmp:CreateDate"},
    {"xmpRights:UsageTerms",  "rdf:Alt", {},                          {},  "Disclaimer"},
    {"xmpRights:WebStatement"},
    {"xmpRights:Marked"},
    {"dc:title",              "rdf:Alt", {},                          5,   "Title",       true},
    {"dc:description",        "rdf:Alt", {},                          120, "Description", true},
    {"dc:subject",            "rdf:Bag", {},                          25,  {},            true},
    {"exif:UserComment",      "rdf:Alt", {},                          {},  "Comment",     true},
    {"xmp:CreatorTool",       {},        {},                          {},  "Software",    true},
});
// clang-format on

bool is_synthetic(std::string_view source_type) {
  return source_type.ends_with("lgorithmicMedia") || source_type.ends_with("Synthetic");
}

bool marks_motion_photo(std::string_view property) {
  // Each maker has a namespace of its own for these.
  const std::string_view name = property.substr(property.find(':') + 1);
  return name.starts_with("MotionPhoto") || name.starts_with("MicroVideo");
}

/// Whether a property describes the input's own pixels, or something that was stored beside them.
bool is_false_of_result(std::string_view property) {
  constexpr std::array kStarts{"facesr:",
                               "tiff:Orientation",
                               "tiff:ImageWidth",
                               "tiff:ImageLength",
                               "tiff:XResolution",
                               "tiff:YResolution",
                               "exif:PixelXDimension",
                               "exif:PixelYDimension",
                               "xmpNote:HasExtendedXMP",
                               "Container:",
                               "Device:",
                               "GDepth:",
                               "GImage:",
                               "GAudio:",
                               "hdrgm:",
                               "HDRGainMap:",
                               "apdi:"};
  return marks_motion_photo(property) || std::ranges::any_of(kStarts, [&](const char* start) {
           return property.starts_with(start);
         });
}

/// EXIF's, IPTC's and PNG's dates in XMP's form. Any other text stays as it is.
std::string iso_date(const std::string& date) {
  constexpr const char* kMoment = "%Y-%m-%dT%H:%M:%S";
  for (const auto& [from, to] :
       {std::pair("%Y:%m:%d %H:%M:%S", kMoment), std::pair("%Y-%m-%d %H:%M:%S", kMoment),
        std::pair("%a, %d %b %Y %H:%M:%S", kMoment), std::pair("%d %b %Y %H:%M:%S", kMoment),
        std::pair("%Y%m%d", "%Y-%m-%d")}) {
    std::tm time{};
    std::array<char, 32> text{};
    if (::strptime(date.c_str(), from, &time) != nullptr)
      return {text.data(), std::strftime(text.data(), text.size(), to, &time)};
  }
  // A camera whose clock was never set writes zeros or blanks.
  return date.find_first_of("123456789") != date.npos ? date : "";
}

/// From the first of the older blocks that has the fact.
std::vector<Xmp::Value> older_values(const Fact& fact, const Exif& exif, const Metadata& source) {
  const auto text = source.texts.find(std::string(fact.keyword));
  using Texts = std::vector<std::string>;
  for (const Texts& texts : {fact.exif ? Texts{exif.text(*fact.exif)} : Texts{},
                             fact.iptc ? iptc_values(source.iptc, *fact.iptc) : Texts{},
                             text != source.texts.end() ? Texts{text->second} : Texts{}}) {
    std::vector<Xmp::Value> values;
    for (const std::string& stored : texts) {
      const std::string value = fact.property == kCaptureDate ? iso_date(stored) : stored;
      if (value.find_first_not_of(' ') != value.npos) values.push_back({value});
    }
    if (!values.empty()) return values;
  }
  return {};
}

std::vector<std::string> notes_on_attachments(const Xmp& xmp) {
  const std::vector<std::string> names = xmp.names();
  std::vector<std::string> notes;
  if (std::ranges::any_of(names, marks_motion_photo))
    notes.emplace_back("it is a motion photo, and its video is left out");
  if (std::ranges::contains(names, "hdrgm:Version"))
    notes.emplace_back("its HDR gain map is left out, so the result is in standard range");
  return notes;
}

}  // namespace

Metadata metadata_for_result(const Metadata& source, std::string_view stamp, double zoom,
                             bool keep_all) {
  Metadata result;
  result.icc = source.icc;
  result.png_colour_chunks = source.png_colour_chunks;
  result.pixels_per_mm = source.pixels_per_mm * zoom;
  if (keep_all) {
    result.iptc = source.iptc;
    result.texts = source.texts;
  }

  Exif exif(source.exif);
  const Xmp given(source.xmp);
  result.notes = notes_on_attachments(given);
  // By default the block is built afresh from plain text, so nothing can come along inside a fact.
  Xmp xmp(keep_all ? source.xmp : "");
  if (keep_all) xmp.remove_if(is_false_of_result);
  if (!stamp.empty()) xmp.add(kStampProperty, {{std::string(stamp)}});
  for (const Fact& fact : kFacts) {
    if (fact.on_request && !keep_all) continue;
    xmp.add(fact.property, given.values(fact.property), fact.container);
    xmp.add(fact.property, older_values(fact, exif, source), fact.container);
    const auto text = source.texts.find(std::string(fact.keyword));
    if (text != source.texts.end()) result.texts.insert(*text);
  }
  // What was made up stays so, whatever is done to it next.
  for (const Xmp::Value& type : given.values(kSourceTypeProperty)) {
    if (is_synthetic(type.text)) xmp.add(kSourceTypeProperty, {type});
  }
  result.xmp = xmp.packet();

  if (!keep_all) exif.keep_credit_only();
  exif.remove_geometry();
  if (result.pixels_per_mm > 0) exif.set_resolution(result.pixels_per_mm);
  result.exif = exif.block();
  return result;
}

std::string marked_as_synthesised(std::string_view xmp) {
  Xmp marked(xmp);
  marked.remove_if([](std::string_view name) { return name == kSourceTypeProperty; });
  marked.add(kSourceTypeProperty, {{kSynthesisedSource}});
  return marked.packet();
}

std::string stamp_in(std::string_view xmp) {
  const std::vector<Xmp::Value> values = Xmp(xmp).values(kStampProperty);
  return values.empty() ? "" : values[0].text;
}

bool is_repeated_in_xmp(std::string_view keyword) {
  return std::ranges::contains(kFacts, keyword, &Fact::keyword);
}

}  // namespace facesr
