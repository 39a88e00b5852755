#pragma once

#include "server/job.hpp"
#include "server/studio.hpp"

namespace facesr::server {

/// Enlarges a picture for looking at. Its files are written only when they are asked for, by the
/// command line's own job.
class PictureJob final : public Job {
 public:
  PictureJob(Storage& storage, Studio& studio, std::shared_ptr<const Upload> upload, Order order,
             Json request);

  std::string command_line(const Saving& how) const override;
  Preview view(const Viewport& viewport) const override;
  Preview view_face(int face, int longest_side) const override;
  SavedFile save(const Saving& how, const Workers& workers) override;

 private:
  /// The files of one way of saving: the whole picture, or every face.
  struct Written {
    std::shared_ptr<const Shelf> shelf;
    Record record;
  };

  void work(const Workers& workers) override;
  void tidy_up() override;
  /// Sets `rendering_`.
  void render(const Engine& engine, const UpscalerOptions& options, const ImageView& image,
              const Workers& workers);
  void show_early(int face, const ImageView& enlarged);
  void publish_faces(const Engine& engine);

  const KeptImage& result() const { return weakened_ ? *weakened_ : rendering_->pixels; }
  ImageView face_in(const ImageView& result, int face) const;
  Written write(const Saving& how, const Workers& workers) const;

  Storage& storage_;
  Studio& studio_;
  std::shared_ptr<const Upload> picture_;
  /// These three do not change once the job is done.
  std::vector<Face> faces_;
  std::shared_ptr<Rendering> rendering_;
  std::optional<KeptImage> weakened_;

  mutable std::mutex mutex_;
  std::vector<Preview> early_faces_;
  std::map<std::string, Written> written_;
};

}  // namespace facesr::server
