#include "server/storage.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fail.hpp"
#include "base/files.hpp"

namespace facesr::server {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_to(std::string_view action) {
  fail(ErrorCode::file, "cannot {}: {}", action, std::generic_category().message(errno));
}

fs::path make_private_folder() {
  const fs::path parent = fs::absolute(fs::temp_directory_path());
  std::string name = parent / "facesr-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    fail_to(fmt::format("make a folder in {}", parent.string()));
  return name;
}

/// The life of a child process, which wakes when its parent's end of the pipe closes. That happens
/// after a crash or a kill too, when the parent itself could do nothing.
[[noreturn]] void clean_up_after_parent(int pipe, const fs::path& folder) {
  ::setsid();
  ::dup2(pipe, STDIN_FILENO);
  ::closefrom(STDOUT_FILENO);
  for (char nothing = 0; ::read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR;) {
  }
  std::error_code nobody_to_tell;
  fs::remove_all(folder, nobody_to_tell);
  ::_exit(0);
}

std::string in_units(std::int64_t bytes) {
  const auto count = static_cast<double>(bytes);
  return count >= 1e9 ? fmt::format("{:.1f} GB", count / 1e9)
                      : fmt::format("{:.1f} MB", count / 1e6);
}

}  // namespace

Storage::Storage(std::int64_t most_bytes)
    : root_(make_private_folder()),
      // Other programs need room too.
      limit_(std::min<std::int64_t>(
          most_bytes, static_cast<std::int64_t>(fs::space(root_).available / 10 * 9))) {
  std::array<int, 2> ends{};
  janitor_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (janitor_ < 0) {
    ::rmdir(root_.c_str());
    fail_to("start a process");
  }
  if (janitor_ == 0) clean_up_after_parent(ends[0], root_);
  ::close(ends[0]);
  lifeline_ = ends[1];
}

Storage::~Storage() {
  ::close(lifeline_);
  ::waitpid(janitor_, nullptr, 0);
}

void Storage::check_room(std::int64_t bytes, std::int64_t used) const {
  if (bytes <= limit_ - used) return;
  fail(ErrorCode::too_large, "it needs more than the {} that are left of the server's {}; {}",
       in_units(limit_ - used), in_units(limit_),
       bytes <= limit_ ? "remove some files or results"
                       : "use the command line, or a larger --space");
}

std::string Storage::without_paths(std::string message) const {
  const std::string& root = root_.native();
  for (std::size_t at = 0; (at = message.find(root, at)) != std::string::npos;)
    message.erase(at, message.find_first_not_of("/0123456789", at + root.size()) - at);
  return message;
}

Shelf::Shelf(Storage& storage)
    : storage_(storage), path_(storage.root_ / std::to_string(++storage.shelves_)) {
  if (::mkdir(path_.c_str(), 0700) != 0) fail_to("make a temporary folder");
}

Shelf::~Shelf() {
  std::error_code left_for_the_janitor;
  fs::remove_all(path_, left_for_the_janitor);
  storage_.used_ -= reserved_;
}

void Shelf::reserve(std::int64_t bytes) {
  std::int64_t used = storage_.used_;
  do {
    storage_.check_room(bytes, used);
  } while (!storage_.used_.compare_exchange_weak(used, used + bytes));
  reserved_ += bytes;
}

void Shelf::reserve_contents() {
  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(path_)) bytes += file.file_size();
  reserve(static_cast<std::int64_t>(bytes) - reserved_);
}

KeptImage::KeptImage(Storage& storage, Size size, int bytes_per_pixel)
    : shelf_(storage), size_(size) {
  shelf_.reserve(pixel_count(size) * bytes_per_pixel);
}

void KeptImage::keep(Image image) {
  channels_ = image.channels();
  depth_ = image.depth();
  in_memory_ = std::make_shared<const Image>(std::move(image));
}

void KeptImage::put_away() {
  const std::shared_ptr<const Image> image = in_memory_;
  if (!image) return;
  AtomicFile file(path());
  write_all(file.descriptor(), {reinterpret_cast<const char*>(image->data()), image->byte_count()});
  file.commit(false);
  in_memory_.store(nullptr);
}

KeptImage::Reading::Reading(const KeptImage& kept)
    : in_memory_(kept.in_memory_),
      view_(in_memory_ ? in_memory_->view()
                       : ImageView(file_.emplace(kept.path()).bytes().data(), kept.size_,
                                   kept.channels_, kept.depth_)) {}

}  // namespace facesr::server
