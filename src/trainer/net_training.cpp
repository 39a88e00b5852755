#include "trainer/net_training.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>

#include <chrono>
#include <ctime>

#include "base/fail.hpp"
#include "image/resample.hpp"
#include "net/runtime.hpp"
#include "trainer/crops.hpp"
#include "trainer/optimiser.hpp"

namespace facesr {
namespace {

using Clock = std::chrono::steady_clock;

/// Low-resolution sides of the crops. Tightly cropped pictures give small faces only to the latter.
constexpr int kCropSide = 24;
constexpr int kSmallCropSide = 16;
/// Crops pass through the network this many at a time, so that their features stay in the cache.
constexpr int kCpuGroup = 8;
constexpr double kWarmUpSteps = 100;

struct Batch {
  torch::Tensor low;
  torch::Tensor detail;
};

void copy_planes(const Planes& planes, const torch::Tensor& slot) {
  auto* out = slot.data_ptr<float>();
  for (const Plane& plane : planes) out = std::copy_n(plane.data(), plane.size(), out);
}

/// The squared error of each crop in luma, and in the two colour differences.
std::pair<torch::Tensor, torch::Tensor> squared_errors(const torch::Tensor& error) {
  const auto rgb = error.unbind(1);
  const torch::Tensor y =
      (kLumaWeights[0] * rgb[0]).add(rgb[1], kLumaWeights[1]).add(rgb[2], kLumaWeights[2]);
  const auto mean_square = [](const torch::Tensor& plane) { return (plane * plane).mean({1, 2}); };
  return {mean_square(y), 0.32 * mean_square(rgb[2] - y) + 0.51 * mean_square(rgb[0] - y)};
}

class Run {
 public:
  Run(const NetTraining& training, const Workers& workers)
      : training_(training),
        workers_(workers),
        device_(at::hasCUDA() ? torch::kCUDA : torch::kCPU),
        type_(device_.is_cpu() && NetRuntime::uses_bfloat16() ? torch::kBFloat16 : torch::kFloat),
        network_(Architecture(training.settings, training.info.scale), device_),
        optimiser_(network_.parameters(), type_),
        crops_(training.pictures.first(training.pictures.size() - held_out()), training.info) {
    const CropSource held(training.pictures.last(held_out()), training.info);
    const int count = static_cast<int>(std::min<std::size_t>(16 * held_out(), 256));
    validation_ = draw_batch(held, kCropSide, count, 0);
    if (training.start != nullptr) network_.load(*training.start);
    if (training.resume) {
      optimiser_.load(*training.start);
      const std::vector<float> progress = training.start->floats("progress", {3});
      before_ = {static_cast<std::int64_t>(progress[0]), progress[1], progress[2], 0};
      if (const double steps = training.settings.integer("steps"); steps > 0)
        before_.fraction = progress[0] / steps;
    }
    status_ = before_;
  }

  ModelFile finish() {
    auto next_checkpoint = began_ + training_.checkpoint_interval;
    while (status_.fraction < 1) {
      workers_.report("training", status_.fraction);
      step();
      if (Clock::now() >= next_checkpoint || status_.fraction >= 1) {
        checkpoint();
        next_checkpoint = Clock::now() + training_.checkpoint_interval;
      }
    }
    workers_.report("training", 1);
    ModelFile model(training_.info);
    network_.store(model, Precision::half);
    return model;
  }

 private:
  std::size_t held_out() const {
    return std::clamp<std::size_t>(training_.pictures.size() / 20, 1, 200);
  }

  Batch draw_batch(const CropSource& source, int wanted_side, int count,
                   std::uint64_t stream) const {
    const int side = std::min(wanted_side, source.typical_side()) & ~1;
    require(side >= 4, "the pictures are too small to train a network on");
    const int scale = training_.info.scale;
    const int high_side = side * scale;
    const Batch batch{torch::empty({count, 3, side, side}),
                      torch::empty({count, 3, high_side, high_side})};
    workers_.for_each(count, [&](int i) {
      Random random(training_.seed, (stream << 16) + i);
      auto [low, high] = source.draw(side, random);
      const Planes smooth = interpolate(low, scale);
      for (int c = 0; c < 3; ++c) high[c] -= smooth[c];
      copy_planes(low, batch.low[i]);
      copy_planes(high, batch.detail[i]);
    });
    return {batch.low.to(device_), batch.detail.to(device_)};
  }

  void step() {
    const Settings& settings = training_.settings;
    const int count = settings.integer("batch");
    const int group = device_.is_cpu() ? kCpuGroup * workers_.threads() : count;
    ++status_.steps;
    for (int first = 0; first < count; first += group) {
      const std::uint64_t stream = status_.steps * count + first;
      const bool small = (status_.steps + first / group) % 4 == 0;
      const int size = std::min(group, count - first);
      const Batch batch =
          draw_batch(crops_, small ? kSmallCropSide : kCropSide, small ? 2 * size : size, stream);
      // The logarithm of each crop's error keeps hard crops from drowning easy ones, as in a mean
      // of PSNRs. The eye forgives more in colour than in luma.
      const auto [luma, chroma] = squared_errors(network_.detail(batch.low, type_) - batch.detail);
      ((luma + 0.3 * chroma + 10).log().mean() * (static_cast<double>(size) / count)).backward();
    }
    const double warm = std::min(1.0, static_cast<double>(status_.steps) / kWarmUpSteps);
    optimiser_.step(settings.number("rate") * warm * (1 - status_.fraction), status_.steps);

    const std::chrono::duration<double, std::ratio<60>> minutes = Clock::now() - began_;
    status_.fraction = settings.integer("steps") > 0
                           ? static_cast<double>(status_.steps) / settings.integer("steps")
                           : before_.fraction + minutes.count() / settings.number("minutes");
    status_.core_minutes = before_.core_minutes +
                           static_cast<double>(std::clock() - clock_began_) / CLOCKS_PER_SEC / 60;
  }

  void checkpoint() {
    if (!training_.on_checkpoint) return;
    const at::NoGradGuard no_gradients;
    const torch::Tensor after =
        squared_errors(network_.detail(validation_.low) - validation_.detail).first;
    const torch::Tensor before = squared_errors(validation_.detail).first;
    status_.validation_gain = 10 * ((before + 0.1) / (after + 0.1)).log10().mean().item<double>();

    ModelFile file(training_.info);
    network_.store(file, Precision::single);
    optimiser_.store(file);
    const std::vector progress{static_cast<float>(status_.steps),
                               static_cast<float>(status_.fraction),
                               static_cast<float>(status_.core_minutes)};
    file.put("progress", {3}, progress, Precision::single);
    training_.on_checkpoint(file, status_);
  }

  const NetTraining& training_;
  const Workers& workers_;
  torch::Device device_;
  torch::Dtype type_;
  TorchNetwork network_;
  Optimiser optimiser_;
  CropSource crops_;
  Batch validation_;
  NetTrainingStatus before_{};
  NetTrainingStatus status_{};
  Clock::time_point began_ = Clock::now();
  std::clock_t clock_began_ = std::clock();
};

}  // namespace

ModelFile train_network(const NetTraining& training, const Workers& workers) {
  require(training.pictures.size() >= 2, "a network needs at least 2 pictures to train on");
  at::set_num_threads(workers.threads());
  at::manual_seed(training.seed);
  return Run(training, workers).finish();
}

}  // namespace facesr
