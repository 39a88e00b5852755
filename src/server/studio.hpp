#pragma once

#include <map>

#include "pipeline/engine.hpp"
#include "server/upload.hpp"

namespace facesr::server {

/// A picture enlarged at full strength, and all that it depends on.
struct Rendering {
  Rendering(Storage& storage, std::shared_ptr<const Upload> upload, UpscalerOptions options);

  std::shared_ptr<const Upload> upload;
  UpscalerOptions options;
  std::vector<FacePlan> plans;
  KeptImage pixels;
};

/// What one picture job can take over from those before it. It serves one job at a time.
class Studio {
 public:
  /// Loads what the first picture is likeliest to need.
  void prepare(const Workers& workers);

  /// With this method and scale, at full strength.
  const Engine& engine(const UpscalerOptions& options);

  /// The detector's faces in `image`, which is the upload with or without levels.
  std::vector<Face> faces(const std::shared_ptr<const Upload>& upload, bool levels,
                          const ImageView& image, const Workers& workers);

  /// It is remembered for as long as a job holds it.
  void remember(const std::shared_ptr<Rendering>& rendering);
  /// One that differs in nothing or, failing that, the latest that differs only in its faces.
  std::shared_ptr<Rendering> nearest(const Upload& upload, const UpscalerOptions& options,
                                     const std::vector<FacePlan>& plans) const;

 private:
  struct Detection {
    std::weak_ptr<const Upload> upload;
    bool levels;
    std::vector<Face> faces;
  };

  std::optional<Engine> engine_;
  std::vector<Detection> detections_;
  std::vector<std::weak_ptr<Rendering>> renderings_;
};

}  // namespace facesr::server
