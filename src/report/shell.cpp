#include "report/shell.hpp"

#include <algorithm>

#include "io/glib_string.hpp"

namespace facesr {

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](char c) {
      return g_ascii_isalnum(c) || std::string_view("-_./,=:").contains(c);
    });
    line += (line.empty() ? "" : " ") + (plain ? word : take_string(g_shell_quote(word.c_str())));
  }
  return line;
}

}  // namespace facesr
