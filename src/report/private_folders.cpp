#include "report/private_folders.hpp"

#include <algorithm>

namespace facesr {
namespace fs = std::filesystem;

PrivateFolders::PrivateFolders(const std::vector<fs::path>& typed) {
  for (const fs::path& path : typed) {
    if (path.is_relative() && !std::ranges::contains(path, fs::path(".."))) continue;
    const fs::path named = path.has_filename() ? path : path.parent_path();
    prefixes_.insert(named / "");
    if (named.has_parent_path()) prefixes_.insert(named.parent_path() / "");
  }
}

Json PrivateFolders::removed_from(Json value) const {
  if (value.is_string()) return removed_from_text(value.get_ref<const std::string&>());
  if (value.is_structured()) {
    for (Json& part : value) part = removed_from(std::move(part));
  }
  return value;
}

std::string PrivateFolders::removed_from_text(std::string_view text) const {
  constexpr std::string_view kBeforeAPath = " '\"([";
  std::string shown;
  while (!text.empty()) {
    // A folder that stands alone keeps its own name.
    const auto prefix = std::ranges::find_if(prefixes_, [&](const std::string& folder) {
      return text.size() > folder.size() && text.starts_with(folder);
    });
    if (prefix != prefixes_.end()) text.remove_prefix(prefix->size());
    const std::size_t word = std::min(text.find_first_of(kBeforeAPath), text.size() - 1) + 1;
    shown += text.substr(0, word);
    text.remove_prefix(word);
  }
  return shown;
}

}  // namespace facesr
