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
  /// An extension; empty for the output file's own, or else PNG and MP4.
  std::string format = {};
  std::optional<int> page = std::nullopt;
  bool overwrite = false;
  /// Carry over location, the thumbnail and all else, besides the profile, date and credit.
  bool keep_metadata = false;
  /// Null if this program cannot read video.
  const VideoSupport* video_support = nullptr;
  ClipOptions clip = {};
};

/// A list of inputs with a name for each one's results, and the rules for writing them.
class Batch {
 public:
  /// `suffix` ends the stem of results that go to the current folder. Without one, the job only
  /// reads.
  explicit Batch(FileOptions options, const std::optional<std::string>& suffix = std::nullopt,
                 InputRules rules = {});

  /// One input on its way through a job.
  class Item {
   public:
    Item(const Batch& batch, int index, const Workers& workers);

    const Input& input() const { return batch_.inputs_[index]; }
    /// Opened on first use.
    PictureReader& picture();
    const Batch& batch() const { return batch_; }

    /// Where the input's main result goes.
    std::filesystem::path output() const;
    /// Where the result numbered `number` goes in a folder of several to an input.
    std::filesystem::path numbered(const std::filesystem::path& folder, int number) const;

    /// Sets the stamp: a hash of the input and of `recipe`, all else that the results depend on.
    const std::string& stamp(const Json& recipe);
    bool needs_writing(const std::filesystem::path& path) const {
      return batch_.needs_writing(path, stamp_);
    }
    void write(const ImageView& image, double zoom, const std::filesystem::path& path);

    const int index;
    const Workers& workers;
    Json record;

   private:
    const Batch& batch_;
    std::optional<PictureReader> picture_;
    std::string stamp_;
  };

  /// Runs `job` on every input: small pictures side by side, then large ones and videos one after
  /// another with all the threads, to bound memory. A job handles `growth` times its input's bytes.
  /// If it throws, that input fails and the rest go on.
  void run(const std::function<void(Item&)>& job, int growth, const Workers& workers,
           const Listener& listener) const;

  const FileOptions& options() const { return options_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  /// Of pictures.
  const Format& format() const { return format_named(extension_); }
  /// Throws, saying what to install, if this program cannot read video.
  const VideoSupport& video() const;

  /// Throws if `path` is an input, or if it exists and may not be replaced.
  void check_writable(const std::filesystem::path& path) const;
  /// False if the file there has this stamp already. Throws if another is in the way.
  bool needs_writing(const std::filesystem::path& path, const std::string& stamp) const;

 private:
  void choose_extensions();

  FileOptions options_;
  std::string suffix_;
  std::vector<Input> inputs_;
  std::vector<std::filesystem::path> stems_;
  bool output_is_file_ = false;
  std::string extension_ = ".png";
  std::string video_extension_ = ".mp4";
  /// The device and inode of every input.
  std::set<std::pair<std::uint64_t, std::uint64_t>> identities_;
};

/// Adds to a record's notes, once each.
void add_notes(Json& record, const std::vector<std::string>& notes);

}  // namespace facesr
