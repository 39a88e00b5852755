#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "io/preview.hpp"
#include "jobs/job_options.hpp"
#include "server/storage.hpp"

namespace facesr::server {

/// Which part of a picture to show, and how large at most.
struct Viewport {
  std::optional<Rect> area;
  int longest_side;
};

/// Throws if the area reaches outside the picture.
Preview view_of(const ImageView& image, const Viewport& viewport, std::string_view profile = {});

/// The message, with the name by which the client knows a file in place of its path.
std::string with_name_for(const std::string& path, const std::string& name, std::string message);

/// A picture or clip that a client sent.
class Upload {
 public:
  /// Passes each part of the file to the function that it is given.
  using Source = std::function<void(const std::function<void(std::string_view)>& take)>;

  /// Stores the file. `name` is only ever shown: no path is made of it.
  Upload(Storage& storage, std::string_view name, std::optional<int> page, const Source& source);
  /// Reads what was stored, and throws if it is no picture or clip.
  void open(const VideoSupport* video);

  const std::string& name() const { return name_; }
  std::optional<int> page() const { return page_; }
  bool is_clip() const { return !picture_; }
  Size size() const { return size_; }
  /// The scale that enlarges a small picture and only restores a large one.
  int suitable_scale() const;
  Json describe() const;

  /// For a job on this file, with results at `output`.
  FileOptions file_options(const std::filesystem::path& output) const;
  /// A message about the stored file, as one about the client's.
  std::string in_own_name(std::string message) const;

  /// These three are for pictures.
  const KeptImage& picture() const { return *picture_; }
  int bytes_per_pixel() const { return bytes_per_pixel_; }
  const std::string& profile() const { return profile_; }

 private:
  Storage& storage_;
  Shelf shelf_;
  std::string name_;
  std::filesystem::path path_;
  std::optional<int> page_;
  std::string sha256_;
  const VideoSupport* video_ = nullptr;
  Size size_;
  std::optional<KeptImage> picture_;
  int bytes_per_pixel_ = 0;
  std::string profile_;
  int expected_frames_ = 0;
};

/// Reads single frames, going on from the last where that is quicker than seeking.
class FrameReader {
 public:
  /// Past the end, the last frame.
  Frame read(const std::shared_ptr<const Upload>& clip, int number, bool deinterlace);
  /// Closes the clip, if it is the one that is open, so that its room on disk can be freed.
  void forget(const Upload& clip);

 private:
  struct Place {
    std::weak_ptr<const Upload> upload;
    bool deinterlace;
    std::unique_ptr<Clip> clip;
    int next;
  };

  std::mutex mutex_;
  std::optional<Place> place_;
};

}  // namespace facesr::server
