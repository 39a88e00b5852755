#pragma once

#include <functional>
#include <future>
#include <optional>
#include <set>
#include <stop_token>

#include "base/workers.hpp"
#include "io/picture_reader.hpp"
#include "jobs/result_names.hpp"
#include "jobs/stamps.hpp"
#include "report/private_folders.hpp"

namespace facesr {

/// A list of inputs with a name for each one's results, and the rules for writing them.
class Batch {
 public:
  /// Finds the inputs, and refuses whatever can be refused before any work. The listener hears of
  /// what the folders hold besides.
  explicit Batch(FileOptions options, JobShape shape = {}, const Listener& listener = {});

  class Item;

  /// Runs `job` on every input: small pictures side by side, then large ones and clips one after
  /// another with all the threads, to bound memory. A job handles `growth` times its input's bytes.
  /// If it throws, that input fails and the rest go on.
  void run(const std::function<void(Item&)>& job, int growth, const Workers& workers,
           const Listener& listener) const;

  const FileOptions& options() const { return options_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  /// Of pictures.
  const Format& format() const { return names_.format(); }
  /// Throws, saying what to install, if this program cannot read video.
  const VideoSupport& video() const;
  PrivateFolders private_folders() const;

  /// Throws if `path` is an input, cannot be made, or exists and may not be replaced.
  void check_writable(const std::filesystem::path& path) const {
    check_writable(path, options_.overwrite);
  }

 private:
  FoundInputs find() const;
  void check_writable(const std::filesystem::path& path, bool may_replace) const;

  FileOptions options_;
  JobShape shape_;
  std::vector<Input> inputs_;
  ResultNames names_;
  /// The device and inode of every file that the job reads.
  std::set<std::pair<std::uint64_t, std::uint64_t>> identities_;
};

/// One input on its way through a job.
class Batch::Item {
 public:
  Item(const Batch& batch, int index, const Workers& workers);
  ~Item() { stop_hashing_.request_stop(); }
  Item(const Item&) = delete;
  Item& operator=(const Item&) = delete;

  const Batch& batch() const { return batch_; }
  const Input& input() const { return batch_.inputs_[index]; }
  bool is_picture() const { return input().kind == Input::Kind::picture; }
  /// The picture, or the first of the stills. Opened on first use.
  PictureReader& picture();

  /// Where the input's main result goes.
  std::filesystem::path output() const { return batch_.names_.main_result(index); }
  /// Where one of its several results goes.
  std::filesystem::path numbered(int number) const { return batch_.names_.numbered(index, number); }

  /// Sets the stamp of the results to come. `recipe` is all that they depend on, besides the input.
  /// A long clip is still being hashed on return, so that work on a part of it can start at once.
  void set_stamp(const Json& recipe);
  /// Waits for the input's hash.
  Stamp stamp();
  /// Whether the file there has the stamp, is whole, and need not be replaced.
  bool is_done(const std::filesystem::path& path);
  /// False if it is done. Throws if it cannot be written, or if another file is in the way.
  bool needs_writing(const std::filesystem::path& path);
  /// Whether what is there may give way: with `overwrite`, or if it is this very result, broken.
  bool may_replace(const std::filesystem::path& path);
  /// Writes a picture with the stamp and the input's metadata, enlarged by `zoom`.
  void write(const ImageView& image, double zoom, const std::filesystem::path& path);

  const int index;
  const Workers& workers;
  Record record;

 private:
  std::string hash_of_input();
  bool has_stamp(const std::filesystem::path& path);

  const Batch& batch_;
  std::optional<PictureReader> picture_;
  std::string recipe_;
  std::stop_source stop_hashing_{std::nostopstate};
  std::shared_future<std::string> input_sha256_;
};

/// The options that choose a part of an input, for its record. Those at their defaults are absent.
Json json_of(const ClipOptions& options);

}  // namespace facesr
