#include "server/studio.hpp"

#include "face/detector.hpp"
#include "io/codecs/libvips.hpp"

namespace facesr::server {
namespace {

bool paint_alike(const UpscalerOptions& a, const UpscalerOptions& b) {
  return a.method == b.method && a.scale == b.scale;
}

}  // namespace

Rendering::Rendering(Storage& storage, std::shared_ptr<const Upload> upload,
                     UpscalerOptions options)
    : upload(std::move(upload)),
      options(std::move(options)),
      pixels(storage, this->upload->size() * this->options.scale, this->upload->bytes_per_pixel()) {
}

void Studio::prepare(const Workers& workers) {
  libvips();
  // Each thread loads its own copy of the networks and the detector when it first needs one.
  const Image blank = to_image(Planes(3, Plane::Zero(288, 2 * 352)));
  find_faces(blank, workers);
  engine({}).run(blank, {.boxes = {{0, 0, 20, 24}, {40, 0, 20, 24}}}, workers);
}

const Engine& Studio::engine(const UpscalerOptions& options) {
  if (!engine_ || !paint_alike(engine_->options(), options))
    engine_.emplace(UpscalerOptions{.method = options.method, .scale = options.scale});
  return *engine_;
}

std::vector<Face> Studio::faces(const std::shared_ptr<const Upload>& upload, bool levels,
                                const ImageView& image, const Workers& workers) {
  std::erase_if(detections_, [](const Detection& one) { return one.upload.expired(); });
  for (const Detection& known : detections_) {
    if (known.levels == levels && known.upload.lock() == upload) return known.faces;
  }
  return detections_.emplace_back(Detection{upload, levels, find_faces(image, workers)}).faces;
}

void Studio::remember(const std::shared_ptr<Rendering>& rendering) {
  std::erase_if(renderings_, [](const auto& one) { return one.expired(); });
  renderings_.push_back(rendering);
}

std::shared_ptr<Rendering> Studio::nearest(const Upload& upload, const UpscalerOptions& options,
                                           const std::vector<FacePlan>& plans) const {
  std::shared_ptr<Rendering> latest;
  for (const auto& remembered : renderings_) {
    std::shared_ptr<Rendering> one = remembered.lock();
    if (!one || one->upload.get() != &upload || !paint_alike(one->options, options) ||
        one->options.levels != options.levels) {
      continue;
    }
    if (one->plans == plans) return one;
    latest = std::move(one);
  }
  return latest;
}

}  // namespace facesr::server
