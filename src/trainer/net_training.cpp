#include "trainer/net_training.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <malloc.h>
#include <torch/csrc/autograd/autograd.h>

#include <ctime>

#include "base/fail.hpp"
#include "trainer/optimiser.hpp"

namespace facesr {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kWarmUpSteps = 100;
/// The rate falls to zero over this last share of a run.
constexpr double kCoolingShare = 0.7;

class Run {
 public:
  Run(const Task& task, const NetTraining& training, const Workers& workers)
      : task_(task),
        training_(training),
        workers_(workers),
        network_(task.graphs(), at::hasCUDA() ? torch::kCUDA : torch::kCPU),
        optimiser_(network_.parameters()) {
    for (const auto& parameter : network_.parameters()) {
      values_.push_back(parameter.value);
      accumulators_.push_back(torch::autograd::impl::grad_accumulator(parameter.value));
    }
    if (training.start != nullptr) network_.load(*training.start);
    if (training.resume) {
      optimiser_.load(*training.start);
      const std::vector<float> progress = training.start->floats("progress", {3});
      before_ = {static_cast<std::int64_t>(progress[0]), progress[1], progress[2]};
    }
    status_ = before_;
    measure_progress();
  }

  ModelFile finish() {
    auto next_checkpoint = began_ + training_.checkpoint_interval;
    while (status_.fraction < 1) {
      workers_.report("training", status_.fraction);
      step();
      measure_progress();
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
  void step() {
    const int parts = task_.parts();
    std::vector<std::vector<torch::Tensor>> gradients(parts);
    workers_.for_each(parts, [&](int i) {
      const std::int64_t part = status_.steps * parts + i;
      Random random(training_.seed, part);
      const torch::Tensor loss = task_.loss(network_, part, status_.fraction, random) / parts;
      require(std::isfinite(loss.item<float>()), "training diverged at step {}; try a lower --rate",
              status_.steps);
      gradients[i] = torch::autograd::grad({loss}, values_, {}, {}, false, /*allow_unused=*/true);
    });

    ++status_.steps;
    const double rate = training_.settings.number("rate") *
                        std::min({1.0, static_cast<double>(status_.steps) / kWarmUpSteps,
                                  (1 - status_.fraction) / kCoolingShare});
    workers_.for_each(values_.size(), [&](int parameter) {
      torch::Tensor sum;
      for (const std::vector<torch::Tensor>& part : gradients) {
        const torch::Tensor& gradient = part[parameter];
        if (gradient.defined()) sum = sum.defined() ? sum.add_(gradient) : gradient.contiguous();
      }
      if (sum.defined()) optimiser_.step(parameter, sum, rate);
    });
    network_.forget_transforms();
  }

  void measure_progress() {
    const Settings& settings = training_.settings;
    const std::chrono::duration<double, std::ratio<60>> minutes = Clock::now() - began_;
    status_.fraction = settings.integer("steps") > 0
                           ? static_cast<double>(status_.steps) / settings.integer("steps")
                           : before_.fraction + minutes.count() / settings.number("minutes");
    status_.core_minutes = before_.core_minutes +
                           static_cast<double>(std::clock() - clock_began_) / CLOCKS_PER_SEC / 60;
  }

  void checkpoint() {
    if (!training_.on_checkpoint) return;
    status_.validation = task_.validate(network_, workers_);
    ModelFile file(training_.info);
    network_.store(file, Precision::single);
    optimiser_.store(file);
    const std::vector progress{static_cast<float>(status_.steps),
                               static_cast<float>(status_.fraction),
                               static_cast<float>(status_.core_minutes)};
    file.put("progress", {3}, progress, Precision::single);
    training_.on_checkpoint(file, status_);
  }

  const Task& task_;
  const NetTraining& training_;
  const Workers& workers_;
  TorchNetwork network_;
  Optimiser optimiser_;
  std::vector<torch::Tensor> values_;
  /// libtorch makes these on demand and looks them up without a lock. Holding them for the whole
  /// run is what lets several threads differentiate at once.
  std::vector<std::shared_ptr<torch::autograd::Node>> accumulators_;
  NetTrainingStatus before_;
  NetTrainingStatus status_;
  Clock::time_point began_ = Clock::now();
  std::clock_t clock_began_ = std::clock();
};

}  // namespace

ModelFile train_network(const Task& task, const NetTraining& training, const Workers& workers) {
  // Every step frees and takes the same large blocks. Keeping them spares the page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_ARENA_MAX, 1);
  // The parts of a step are what runs side by side.
  at::set_num_threads(1);
  at::manual_seed(training.seed);
  return Run(task, training, workers).finish();
}

}  // namespace facesr
