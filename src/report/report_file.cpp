#include "report/report_file.hpp"

#include "report/html.hpp"

namespace facesr {

ReportFile::ReportFile(const std::filesystem::path& path, bool overwrite)
    : path_(path), overwrite_(overwrite), spool_(path) {}

ReportFile::Append ReportFile::section(int number) {
  return [this, number](std::string_view html) {
    const std::lock_guard lock(mutex_);
    const Piece piece{spool_.size(), html.size()};
    write_all(spool_.descriptor(), html);
    pieces_[number].push_back(piece);
  };
}

void ReportFile::finish(std::string_view title, const Surround& around_all, int count,
                        const std::function<Surround(int number)>& surround) {
  AtomicFile file(path_);
  const auto put = [&](std::string_view html) { write_all(file.descriptor(), html); };
  const auto [opening, closing] = html::page_around(title);
  put(opening);
  put(around_all.before);
  for (int number = 0; number < count; ++number) {
    const auto [before, after] = surround(number);
    put(before);
    for (const auto& [offset, length] : pieces_[number]) put(spool_.read(offset, length));
    put(after);
  }
  put(around_all.after);
  put(closing);
  file.flush();
  file.commit(overwrite_);
}

}  // namespace facesr
