#pragma once

#include <glib.h>

#include <memory>
#include <string>

namespace facesr {

/// Copies and frees a string that GLib made.
inline std::string take_string(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owner(text, g_free);
  return text;
}

/// Older files write their text in Latin-1, and do not say so.
inline std::string as_utf8(const std::string& text) {
  if (g_utf8_validate(text.c_str(), -1, nullptr) != 0) return text;
  return take_string(g_convert(text.c_str(), -1, "UTF-8", "ISO-8859-1", nullptr, nullptr, nullptr));
}

}  // namespace facesr
