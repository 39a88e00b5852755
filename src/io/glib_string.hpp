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

}  // namespace facesr
