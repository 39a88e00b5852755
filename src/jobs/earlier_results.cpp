#include "jobs/earlier_results.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/sha256.hpp"
#include "facesr/error.hpp"
#include "jobs/result_names.hpp"
#include "jobs/stamps.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// The path from `folder` to a file under it, less the extension.
std::optional<std::string> stem_under(const fs::path& folder, const fs::path& file) {
  const std::string prefix = folder / "";
  if (folder.empty() || !file.native().starts_with(prefix)) return std::nullopt;
  return fs::path(file.native().substr(prefix.size())).replace_extension();
}

/// As a power cut may leave a result.
bool has_lost_its_bytes(const Input& file) {
  std::error_code gone;
  return fs::file_size(file.path, gone) == 0;
}

class EarlierResults {
 public:
  EarlierResults(const std::vector<Input>& inputs, const FileOptions& options,
                 const JobShape& shape)
      : inputs_(inputs), options_(options), shape_(shape) {
    if (!shape.numbered.empty()) numbered_folder_ = resolved(shape.numbered);
    if (shape.main_result) {
      main_folder_ = resolved(output_is_file(options, shape.reads) ? options.output.parent_path()
                                                                   : options.output);
    }
  }

  bool includes(const Input& file) {
    if (shape_.reads == JobShape::Reads::one_clip) {
      const fs::path folder = file.location.parent_path();
      return !folder.empty() && (folder == main_folder_ || folder == numbered_folder_) &&
             stamp_of(file).is_from(shape_.command);
    }
    const std::optional<std::string> stem = stem_under(main_folder_, file.location);
    return has_ending_of_a_result(file, stem) ||
           (stem && !options_.output.empty() && was_made_from_namesake(file, *stem));
  }

 private:
  Stamp stamp_of(const Input& file) const {
    return Stamp::of_file(file.path, options_.clip_access.support);
  }

  /// The other inputs whose results may have this stem.
  std::vector<const Input*> sources_of(std::string_view stem, const Input& file) {
    // Past these levels, stems hold folders from above the one that was given.
    constexpr int kLevels = 3;
    if (by_stem_.empty()) {
      for (const Input& input : inputs_) {
        for (int level = 0; level < kLevels; ++level)
          by_stem_[stem_at(input, level)].push_back(&input);
      }
    }
    std::vector<const Input*> sources = by_stem_[std::string(stem)];
    std::erase(sources, &file);
    return sources;
  }

  /// a_4x.png or a_00.png beside a.jpg is its result, even if a.jpg has been edited since.
  bool has_ending_of_a_result(const Input& file, const std::optional<std::string>& main_stem) {
    const auto is_another_inputs = [&](std::optional<std::string_view> stem) {
      return stem && !sources_of(*stem, file).empty();
    };
    const auto ends_it = [&](const std::string& suffix) {
      return main_stem && main_stem->ends_with(suffix) &&
             is_another_inputs(main_stem->substr(0, main_stem->size() - suffix.size()));
    };
    const std::optional<std::string> numbered = stem_under(numbered_folder_, file.location);
    if (std::ranges::none_of(shape_.suffixes, ends_it) &&
        !(numbered && is_another_inputs(without_number(*numbered)))) {
      return false;
    }
    const Stamp stamp = stamp_of(file);
    return stamp.is_from(shape_.command) || stamp.names_no_command() || has_lost_its_bytes(file);
  }

  /// a.png beside a.jpg could be anything, so its stamp must name that very file.
  bool was_made_from_namesake(const Input& file, std::string_view stem) try {
    const std::vector<const Input*> sources = sources_of(stem, file);
    if (sources.empty()) return false;
    if (has_lost_its_bytes(file)) return true;
    const Stamp stamp = stamp_of(file);
    return stamp.is_from(shape_.command) && std::ranges::any_of(sources, [&](const Input* source) {
             return fs::is_regular_file(source->path) &&
                    stamp.is_from(shape_.command, sha256_of_file(source->path));
           });
  } catch (const Error&) {
    return false;  // The namesake is unreadable, and will fail in its turn.
  }

  const std::vector<Input>& inputs_;
  const FileOptions& options_;
  const JobShape& shape_;
  fs::path main_folder_;
  fs::path numbered_folder_;
  std::unordered_map<std::string, std::vector<const Input*>> by_stem_;
};

}  // namespace

void pass_over_earlier_results(FoundInputs& found, const FileOptions& options,
                               const JobShape& shape) {
  EarlierResults earlier(found.inputs, options, shape);
  std::vector<Input> kept;
  for (const Input& input : found.inputs) {
    if (earlier.includes(input)) {
      found.passed_over.push_back(
          {input.path, Record::Status::passed_over, "it is a result of an earlier run"});
    } else {
      kept.push_back(input);
    }
  }
  found.inputs = std::move(kept);
}

}  // namespace facesr
