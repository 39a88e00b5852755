#include "io/location.hpp"

#include <glib.h>

namespace facesr {
namespace {

/// Degree signs are matched by their last byte, which UTF-8 and Latin-1 share.
constexpr const char* kLocation = R"(
  # 47.3769, 8.5417, but not two times of day
    (?<![\d.])(?<!\d:) \d{1,3}[.,]\d{4,} \D{1,24} \d{1,3}[.,]\d{3,}
  # ISO 6709: +47.37+008.54/
  | [-+]\d{2,6}(\.\d+)? [-+]\d{3,7}(\.\d|/)
  # GPS (8.54, 47.37), [latitude: 47.37], HOME(8.54,47.37)
  | (?i: (?<![a-z]) (gps|gnss|geo|lat|latitude|lon|lng|longt?itude|coord[a-z]*|pos|position|home)
         [^a-z\d]{0,6} [nsew]? \s* \d+[.,]\d )
  # UTM 32T 465403, Address: 1 High Street
  | (?i: (?<![a-z]) ((utm|mgrs) \W{0,3} \d | (gps|location|address|street) \W{0,2} [:=] \s* \S) )
  # 47 degrees 22'
  | \d \s* (\xC2?[\xB0\xBA]|deg) \s* \d{1,2}(\.\d+)? \s* ('|\xE2\x80[\x99\xB2])
  # N47.37 E8.54, in either order
  | \b[NSEW] [:\s]* \d+[.,:\s\xC2\xB0]+\d [^A-Za-z]{0,24} [NSEW] [:\s]* \d
  # 47.37N 8.54E, and NMEA's 4722.61,N,00832.50,E
  | \d[.,:\s\xC2\xB0]+\d+ [^A-Za-z\d]{0,4} [NS] [^A-Za-z]{0,3} \d [^A-Za-z]{1,24} [EW]\b
)";

constexpr const char* kLocationKey =
    R"((?i: location | gps | gnss | latitude | longt?itude | coord | xyz | address
            | (?<![a-z]) (geo|lat|lon|lng|city|country|place) (?![a-z]) | geotag ))";

const GRegex* compile(const char* pattern) {
  return g_regex_new(pattern, static_cast<GRegexCompileFlags>(G_REGEX_EXTENDED | G_REGEX_RAW),
                     GRegexMatchFlags{}, nullptr);
}

bool matches(const GRegex* pattern, std::string_view text) {
  return !text.empty() && g_regex_match_full(pattern, text.data(), std::ssize(text), 0,
                                             GRegexMatchFlags{}, nullptr, nullptr) != 0;
}

}  // namespace

bool mentions_location(std::string_view text) {
  static const GRegex* const pattern = compile(kLocation);
  return matches(pattern, text);
}

bool names_location(std::string_view key) {
  static const GRegex* const pattern = compile(kLocationKey);
  return matches(pattern, key);
}

}  // namespace facesr
