#include "io/xmp.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "io/glib_string.hpp"

namespace facesr {
namespace {

struct XmpNamespace {
  std::string_view prefix;
  const char* address;
};

/// Those whose properties the program names.
constexpr auto kUsualPrefixes = std::to_array<XmpNamespace>({
    {"facesr", "urn:facesr:1"},
    {"dc", "http://purl.org/dc/elements/1.1/"},
    {"exif", "http://ns.adobe.com/exif/1.0/"},
    {"tiff", "http://ns.adobe.com/tiff/1.0/"},
    {"photoshop", "http://ns.adobe.com/photoshop/1.0/"},
    {"Iptc4xmpExt", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"},
    {"xmp", "http://ns.adobe.com/xap/1.0/"},
    {"xmpRights", "http://ns.adobe.com/xap/1.0/rights/"},
    {"xmpNote", "http://ns.adobe.com/xmp/note/"},
    {"hdrgm", "http://ns.adobe.com/hdr-gain-map/1.0/"},
    {"HDRGainMap", "http://ns.apple.com/HDRGainMap/1.0/"},
    {"apdi", "http://ns.apple.com/pixeldatainfo/1.0/"},
    {"Container", "http://ns.google.com/photos/1.0/container/"},
    {"Device", "http://ns.google.com/photos/dd/1.0/device/"},
    {"GDepth", "http://ns.google.com/photos/1.0/depthmap/"},
    {"GImage", "http://ns.google.com/photos/1.0/image/"},
    {"GAudio", "http://ns.google.com/photos/1.0/audio/"},
});

constexpr const char* kEmptyXmp =
    R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
    R"(<rdf:Description rdf:about=""/></rdf:RDF></x:xmpmeta>)";

std::string prefix_of(std::string_view name) { return std::string(name.substr(0, name.find(':'))); }
std::string_view local_part(std::string_view name) { return name.substr(name.find(':') + 1); }

/// The namespace that `prefix` stands for at `node`. Careless writers leave usual ones undeclared.
std::string address_at(pugi::xml_node node, const std::string& prefix) {
  for (; node; node = node.parent()) {
    if (const pugi::xml_attribute declared = node.attribute(("xmlns:" + prefix).c_str()))
      return declared.value();
  }
  const auto* usual = std::ranges::find(kUsualPrefixes, prefix, &XmpNamespace::prefix);
  return usual != kUsualPrefixes.end() ? usual->address : "";
}

/// Makes `prefix` stand for `address` in a property: for the whole packet, if it is still free.
void declare(pugi::xml_node property, const std::string& prefix, const std::string& address) {
  const std::string name = "xmlns:" + prefix;
  if (address.empty() || prefix == "xmlns" || property.attribute(name.c_str())) return;
  const pugi::xml_attribute shared = property.parent().attribute(name.c_str());
  if (shared.value() != address)
    (shared ? property : property.parent()).append_attribute(name.c_str()) = address.c_str();
}

/// Calls `visit` for each node inside `root`, without recursion.
void for_each_inside(pugi::xml_node root, const auto& visit) {
  root.find_node([&](pugi::xml_node node) {
    visit(node);
    return false;
  });
}

std::string printed(pugi::xml_node node) {
  std::ostringstream text;
  node.print(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace

Xmp::Xmp(std::string_view packets) {
  document_.load_string(kEmptyXmp);
  description_ = document_.first_child().first_child().first_child();

  pugi::xml_document source;
  source.load_buffer(packets.data(), packets.size());
  std::vector<pugi::xml_node> descriptions;
  for_each_inside(source, [&](pugi::xml_node node) {
    if (local_part(node.name()) == "Description" && local_part(node.parent().name()) == "RDF")
      descriptions.push_back(node);
  });
  for (pugi::xml_node description : descriptions) {
    // A simple property may be written as an attribute.
    for (const pugi::xml_attribute& attribute : description.attributes()) {
      const std::string prefix = prefix_of(attribute.name());
      if (!prefix.starts_with("xml") && prefix != prefix_of(description.name()) &&
          prefix != attribute.name())
        description.append_child(attribute.name()).text() = attribute.value();
    }
    for (const pugi::xml_node& property : description.children()) {
      if (property.type() == pugi::node_element) adopt(property);
    }
  }
}

void Xmp::adopt(pugi::xml_node property) {
  std::set<std::string> prefixes;
  const auto collect = [&](pugi::xml_node node) {
    prefixes.insert(prefix_of(node.name()));
    for (const pugi::xml_attribute& attribute : node.attributes())
      prefixes.insert(prefix_of(attribute.name()));
  };
  collect(property);
  for_each_inside(property, collect);

  pugi::xml_node copy = description_.append_copy(property);
  const std::string address = address_at(property, prefix_of(property.name()));
  const auto* usual = std::ranges::find(kUsualPrefixes, address, &XmpNamespace::address);
  if (usual != kUsualPrefixes.end()) {
    const std::string prefix(usual->prefix);
    copy.set_name((prefix + ':').append(local_part(property.name())).c_str());
    declare(copy, prefix, address);
  }
  for (const std::string& prefix : prefixes) {
    if (prefix != "rdf") declare(copy, prefix, address_at(property, prefix));
  }
}

std::vector<std::string> Xmp::names() const {
  std::vector<std::string> all;
  for (const pugi::xml_node& property : description_.children()) all.emplace_back(property.name());
  return all;
}

std::vector<Xmp::Value> Xmp::values(std::string_view name) const {
  const pugi::xml_node property = description_.child(std::string(name).c_str());
  if (address_at(property, prefix_of(name)) != address_at({}, prefix_of(name))) return {};
  std::vector<Value> found;
  const auto take = [&](pugi::xml_node node) {
    const pugi::xml_text text = node.text() ? node.text() : node.child("rdf:value").text();
    if (text) found.push_back({text.get(), node.attribute("xml:lang").value()});
  };
  take(property);
  for (const pugi::xml_node& item : property.first_child().children()) {
    if (local_part(item.name()) == "li") take(item);
  }
  return found;
}

void Xmp::add(const char* name, const std::vector<Value>& values, std::string_view container) {
  if (values.empty() || description_.child(name)) return;
  pugi::xml_node property = description_.append_child(name);
  declare(property, prefix_of(name), address_at({}, prefix_of(name)));
  if (container.empty()) {
    property.text() = as_utf8(values[0].text).c_str();
    return;
  }
  pugi::xml_node items = property.append_child(std::string(container).c_str());
  for (const auto& [text, language] : values) {
    pugi::xml_node item = items.append_child("rdf:li");
    if (container == "rdf:Alt")
      item.append_attribute("xml:lang") = language.empty() ? "x-default" : language.c_str();
    item.text() = as_utf8(text).c_str();
  }
}

void Xmp::remove_if(const std::function<bool(std::string_view)>& unwanted) {
  for (pugi::xml_node next = description_.first_child(); next;) {
    const pugi::xml_node property = std::exchange(next, next.next_sibling());
    if (unwanted(property.name())) description_.remove_child(property);
  }
  // Reading the rest again leaves out the namespaces that only the removed properties used, since
  // some viewers go by those alone.
  document_.reset(Xmp(packet()).document_);
  description_ = document_.first_child().first_child().first_child();
}

std::vector<std::string> Xmp::shrink_to(std::size_t bytes) {
  std::multimap<std::size_t, std::string, std::greater<>> by_length;
  for (const pugi::xml_node& property : description_.children()) {
    if (prefix_of(property.name()) != "facesr")
      by_length.emplace(printed(property).size(), property.name());
  }
  std::set<std::string, std::less<>> removed;
  std::size_t total = packet().size();
  for (const auto& [length, name] : by_length) {
    if (total <= bytes) break;
    total -= length;
    removed.insert(name);
  }
  remove_if([&](std::string_view name) { return removed.contains(name); });
  return {removed.begin(), removed.end()};
}

std::string Xmp::packet() const {
  return "<?xpacket begin=\"\xEF\xBB\xBF\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>" + printed(document_) +
         "<?xpacket end=\"w\"?>";
}

}  // namespace facesr
