#include "report/record.hpp"

#include <algorithm>
#include <array>

namespace facesr {

void Record::note(std::string text) {
  if (!std::ranges::contains(notes, text)) notes.push_back(std::move(text));
}

void Record::note(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) note(text);
}

Json json_of(const Record& record) {
  constexpr std::array kStatuses{"ok", "skipped", "failed", "passed-over"};
  Json json{{"input", record.input.string()},
            {"output", record.output.empty() ? Json() : Json(record.output.string())},
            {"status", kStatuses[static_cast<int>(record.status)]}};
  if (!record.faces.is_null()) json["faces"] = record.faces;
  json.update(record.details);
  if (!record.notes.empty()) json["notes"] = record.notes;
  if (!record.error.empty()) json["error"] = record.error;
  return json;
}

}  // namespace facesr
