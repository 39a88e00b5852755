#pragma once

#include <sys/types.h>

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>

#include "image/geometry.hpp"
#include "io/mapped_file.hpp"

namespace facesr::server {

/// A temporary folder that only this user can enter, with a limit on what it holds. It is removed
/// however the process ends. Make it before any thread.
class Storage {
 public:
  /// The limit is less if the disk has less room.
  explicit Storage(std::int64_t most_bytes);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  std::int64_t limit() const { return limit_; }
  std::int64_t used() const { return used_; }
  /// Throws, saying what to do, if this many more bytes would pass the limit.
  void check_room(std::int64_t bytes) const { check_room(bytes, used_); }
  /// The message with only the last part of each path into the folder.
  std::string without_paths(std::string message) const;

 private:
  friend class Shelf;
  void check_room(std::int64_t bytes, std::int64_t used) const;

  std::filesystem::path root_;
  std::int64_t limit_;
  std::atomic<std::int64_t> used_ = 0;
  std::atomic<std::int64_t> shelves_ = 0;
  pid_t janitor_;
  int lifeline_;
};

/// A folder in the storage, and its share of the limit. Both are given back with it.
class Shelf {
 public:
  explicit Shelf(Storage& storage);
  ~Shelf();
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Counts more bytes against the limit, or throws.
  void reserve(std::int64_t bytes);
  /// Reserves what other code has written here.
  void reserve_contents();

 private:
  Storage& storage_;
  std::filesystem::path path_;
  std::int64_t reserved_ = 0;
};

/// Pixels on a shelf of their own, so that the system decides which stay in memory.
class KeptImage {
 public:
  /// Reserves their room, which may be before they are made.
  KeptImage(Storage& storage, Size size, int bytes_per_pixel);

  /// They can be read at once, and stay in memory until `put_away`.
  void keep(Image image);
  /// Does nothing the second time.
  void put_away();

  /// The pixels, for as long as it lives.
  class Reading {
   public:
    explicit Reading(const KeptImage& kept);
    const ImageView& view() const { return view_; }

   private:
    std::shared_ptr<const Image> in_memory_;
    std::optional<MappedFile> file_;
    ImageView view_;
  };

 private:
  std::filesystem::path path() const { return shelf_.path() / "pixels"; }

  Shelf shelf_;
  Size size_;
  int channels_ = 0;
  Depth depth_ = Depth::uint8;
  std::atomic<std::shared_ptr<const Image>> in_memory_;
};

}  // namespace facesr::server
