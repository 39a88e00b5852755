#include "facesr/upscaler.hpp"

#include "base/fail.hpp"
#include "pipeline/engine.hpp"

namespace facesr {

Upscaler::Upscaler(const UpscalerOptions& options) : engine_(std::make_shared<Engine>(options)) {}

const UpscalerOptions& Upscaler::options() const { return engine_->options(); }

Result Upscaler::operator()(const ImageView& image, const Request& request) const {
  return engine_->run(image, request, Workers(options().threads, request.progress));
}

std::vector<Result> Upscaler::operator()(std::span<const ImageView> images,
                                         const Request& request) const {
  return batch(images, std::vector(images.size(), request), request.progress);
}

std::vector<Result> Upscaler::batch(std::span<const ImageView> images,
                                    std::span<const Request> requests,
                                    const Progress& progress) const {
  require(requests.size() == images.size(), "there are {} pictures, but {} requests", images.size(),
          requests.size());
  const Workers workers(options().threads);
  std::vector<Result> results(images.size());
  workers.reporting_to(progress).for_each("enlarging", images.size(), [&](int i) {
    results[i] = naming(fmt::format("picture {}", i),
                        [&] { return engine_->run(images[i], requests[i], workers); });
  });
  return results;
}

}  // namespace facesr
