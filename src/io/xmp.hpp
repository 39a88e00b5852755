#pragma once

#include <functional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace facesr {

/// An XMP packet, to read and edit. A property is named with the usual prefix of its namespace,
/// such as "dc:creator", whichever prefix the file chose.
class Xmp {
 public:
  struct Value {
    std::string text;
    std::string language = {};
  };

  /// The properties of every packet in `packets`. A damaged one gives those that can be read.
  explicit Xmp(std::string_view packets = {});

  std::vector<std::string> names() const;
  /// The text of a property or of each of its items, without anything nested in them.
  std::vector<Value> values(std::string_view name) const;

  /// Adds a property that has values and is not there yet, as an "rdf:Seq" or "rdf:Alt" if
  /// `container` says so.
  void add(const char* name, const std::vector<Value>& values, std::string_view container = {});
  void remove_if(const std::function<bool(std::string_view name)>& unwanted);
  /// Removes the largest properties until the packet fits, and returns their names.
  std::vector<std::string> shrink_to(std::size_t bytes);

  std::string packet() const;

 private:
  void adopt(pugi::xml_node property);

  pugi::xml_document document_;
  pugi::xml_node description_;
};

}  // namespace facesr
