#pragma once

#include <functional>
#include <optional>
#include <set>

#include "base/workers.hpp"
#include "io/picture_reader.hpp"
#include "jobs/inputs.hpp"
#include "report/json.hpp"

namespace facesr {

/// Hears of each input as it ends, one at a time. A record has "input" and "status" ("ok",
/// "skipped" or "failed"), and may have "output", "faces", "notes" and "error".
using Listener = std::function<void(const Json& record)>;

/// Where a job's pictures come from and go to.
struct FileOptions {
  std::vector<std::filesystem::path> inputs;
  /// A file, a folder, "-" for standard output, or empty for the current folder.
  std::filesystem::path output = {};
  /// An extension; empty for the output file's own, or PNG.
  std::string format = {};
  std::optional<int> page = std::nullopt;
  bool overwrite = false;
  /// Carry over location, the thumbnail and all else, besides the profile, date and credit.
  bool keep_metadata = false;
};

/// A list of inputs with a name for each one's results, and the rules for writing them.
class Batch {
 public:
  /// `suffix` ends the stem of results that go to the current folder. Without one, the job only
  /// reads.
  explicit Batch(FileOptions options, std::optional<std::string> suffix = std::nullopt,
                 InputRules rules = {});

  /// One input on its way through a job.
  class Item {
   public:
    int index;
    PictureReader& picture;
    Json& record;
    const Workers& workers;

    /// Where the input's main result goes.
    std::filesystem::path output() const;
    /// Where the result numbered `number` goes in a folder of several to an input.
    std::filesystem::path numbered(const std::filesystem::path& folder, int number) const;

    /// Sets the stamp: a hash of the input and of `recipe`, all else that the results depend on.
    void stamp(const Json& recipe);
    /// False if the file there has this stamp already. Throws if another is in the way.
    bool needs_writing(const std::filesystem::path& path) const;
    void write(const ImageView& image, double zoom, const std::filesystem::path& path);

    const Batch& batch_;
    std::string stamp_ = {};
  };

  /// Runs `job` on every input: small pictures side by side, and large ones one after another with
  /// all the threads, to bound memory. A job handles `growth` times its input's bytes. If it
  /// throws, that input fails and the rest go on.
  void run(const std::function<void(Item&)>& job, int growth, const Workers& workers,
           const Listener& listener) const;

  const std::vector<Input>& inputs() const { return inputs_; }
  const Format& format() const { return *format_; }
  /// Throws if `path` is an input, or if it exists and may not be replaced.
  void check_writable(const std::filesystem::path& path) const;

 private:
  FileOptions options_;
  std::string suffix_;
  std::vector<Input> inputs_;
  std::vector<std::filesystem::path> stems_;
  bool output_is_file_;
  const Format* format_;
  std::string extension_;
  /// The device and inode of every input.
  std::set<std::pair<std::uint64_t, std::uint64_t>> identities_;
};

}  // namespace facesr
