#include "jobs/inputs.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "io/picture_reader.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// The path with links resolved, as far as it exists.
fs::path resolved(const fs::path& path) {
  std::error_code unresolvable;
  const fs::path result = fs::weakly_canonical(fs::absolute(path), unresolvable);
  return unresolvable ? fs::absolute(path) : result.has_filename() ? result : result.parent_path();
}

class Walker {
 public:
  explicit Walker(const InputRules& rules) : rules_(rules) {
    std::ranges::transform(rules.outputs, std::back_inserter(outputs_), resolved);
  }

  void add_argument(const fs::path& path) {
    std::error_code not_a_folder;
    if (path == "-") return add({path, "stdin"});
    if (!fs::is_directory(path, not_a_folder))
      return add({path, path.filename(), {}, rules_.videos && is_video(path)});
    const fs::path root = resolved(path);
    const bool among_results = std::ranges::any_of(outputs_, [&](const fs::path& output) {
      return std::ranges::mismatch(output, root).in1 == output.end();
    });
    walk(path, {}, among_results);
  }

  std::vector<Input> inputs;

 private:
  void add(Input input) {
    if (seen_.insert(fs::absolute(input.path).lexically_normal()).second)
      inputs.push_back(std::move(input));
  }

  static bool is_picture(const fs::path& path) try {
    if (format_of_name(path) != nullptr) return true;
    const std::string start = read_file(path, kSignatureBytes);
    return format_of_content(start) != nullptr;
  } catch (const Error&) {
    return false;
  }

  void walk(const fs::path& folder, const fs::path& relative, bool among_results) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator next(folder, error); !error && next != fs::end(next);
         next.increment(error)) {
      entries.push_back(*next);
    }
    if (error) return add({folder, relative, "cannot list the folder: " + error.message()});
    // As numbers, so that frame2 comes before frame10.
    std::ranges::sort(entries, [](const fs::path& a, const fs::path& b) {
      return ::strverscmp(a.c_str(), b.c_str()) < 0;
    });
    for (const fs::directory_entry& entry : entries) {
      const fs::path name = entry.path().filename();
      if (name.native().starts_with('.')) continue;
      if (entry.is_directory(error)) {
        // A linked folder could lead in circles.
        if (!entry.is_symlink(error) && std::ranges::count(outputs_, resolved(entry)) == 0) {
          walk(entry, relative / name, among_results);
        }
      } else if (entry.is_regular_file(error)) {
        const bool video = rules_.videos && is_video(entry);
        if ((video || is_picture(entry)) &&
            (!among_results || stamp_of(entry, rules_.video_support).empty())) {
          add({entry, relative / name, {}, video});
        }
      }
    }
  }

  const InputRules& rules_;
  std::vector<fs::path> outputs_;
  std::set<fs::path> seen_;
};

/// Level 0 is the stem, 1 the whole name, and each further level adds a folder above.
fs::path stem_at(const Input& input, int level) {
  if (level == 0) return input.relative.parent_path() / input.relative.stem();
  const fs::path full = fs::absolute(input.path).lexically_normal().relative_path();
  const std::vector<fs::path> parts(full.begin(), full.end());
  const auto wanted = std::distance(input.relative.begin(), input.relative.end()) + level - 1;
  fs::path stem;
  for (auto part = parts.end() - std::min(wanted, std::ssize(parts)); part != parts.end(); ++part)
    stem /= *part;
  return stem;
}

}  // namespace

std::vector<Input> find_inputs(const std::vector<fs::path>& arguments, const InputRules& rules) {
  Walker walker(rules);
  for (const fs::path& argument : arguments) walker.add_argument(argument);
  return std::move(walker.inputs);
}

std::string stamp_of(const fs::path& path, const VideoSupport* video_support) {
  return video_support != nullptr && is_video(path) ? video_support->read_stamp(path)
                                                    : read_stamp(path);
}

std::vector<fs::path> distinct_stems(const std::vector<Input>& inputs) {
  std::vector<fs::path> stems(inputs.size());
  std::vector<int> levels(inputs.size());
  // Whole paths differ, so this ends.
  for (bool shared = true; shared;) {
    std::map<std::string, int> users;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      ++users[stems[i] = stem_at(inputs[i], levels[i])];
    shared = false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (users[stems[i]] > 1) shared = ++levels[i] > 0;
    }
  }
  return stems;
}

}  // namespace facesr
