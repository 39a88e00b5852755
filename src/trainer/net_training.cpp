#include "trainer/net_training.hpp"

#include <ATen/Parallel.h>
#include <malloc.h>
#include <torch/csrc/autograd/autograd.h>

#include <ctime>

#include "base/fail.hpp"
#include "trainer/device.hpp"
#include "trainer/optimiser.hpp"
#include "trainer/supply.hpp"

namespace facesr {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kWarmUpSteps = 100;
/// The rate falls to zero over this last share of a run.
constexpr double kCoolingShare = 0.7;

/// Reading a loss makes the CPU wait for a GPU, so it is done seldom.
constexpr int kStepsBetweenChecks = 50;

class Run {
 public:
  Run(const Task& task, const NetTraining& training, const Workers& workers)
      : task_(task),
        training_(training),
        on_cpu_(training_device().is_cpu()),
        workers_(workers),
        drivers_(on_cpu_ ? workers.reporting_to({}) : Workers(1)),
        supply_(task, training.seed, training.settings.integer("repeats"),
                on_cpu_ ? 0 : workers.threads()),
        network_(task.graphs(), training_device(), task.aids()),
        finished_(task.graphs(), torch::kCPU),
        optimiser_(network_.parameters(), finished_.parameters().size()) {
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
      const bool due = Clock::now() >= next_checkpoint || status_.fraction >= 1;
      if (on_cpu_ || due || status_.steps % kStepsBetweenChecks == 0) {
        require(std::isfinite(losses_.item<float>()),
                "training diverged by step {}; try a lower --rate", status_.steps);
      }
      if (due) {
        checkpoint();
        next_checkpoint = Clock::now() + training_.checkpoint_interval;
      }
    }
    workers_.report("training", 1);
    ModelFile all(training_.info), model(training_.info);
    network_.store(all, Precision::single);
    finished_.load(all);
    finished_.store(model, Precision::half);
    return model;
  }

 private:
  void step() {
    const int parts = parts_in_a_step(training_.settings);
    const std::int64_t first = status_.steps * parts;
    std::vector<std::shared_future<Exercise>> exercises(parts);
    for (int i = 0; i < parts; ++i) exercises[i] = supply_.for_part(first + i);

    // A CPU's threads each differentiate a part. A GPU takes them all in one pass.
    const int passes = on_cpu_ ? parts : 1;
    std::vector<torch::Tensor> losses(passes);
    std::vector<Optimiser::Gradients> gradients(passes);
    drivers_.for_each(passes, [&](int pass) {
      torch::Tensor sum;
      for (int i = pass; i < parts; i += passes) {
        Random random(~training_.seed, first + i);
        const torch::Tensor loss = exercises[i].get()(network_, status_.fraction, random);
        sum = sum.defined() ? sum + loss : loss;
      }
      gradients[pass] =
          torch::autograd::grad({sum / parts}, values_, {}, {}, false, /*allow_unused=*/true);
      losses[pass] = sum.detach();
    });
    for (const torch::Tensor& loss : losses) losses_ += loss;

    ++status_.steps;
    const double rate = training_.settings.number("rate") *
                        std::min({1.0, static_cast<double>(status_.steps) / kWarmUpSteps,
                                  (1 - status_.fraction) / kCoolingShare});
    optimiser_.step(gradients, rate, drivers_);
    network_.take_new_values();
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
    status_.validation = task_.validate(network_, drivers_);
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
  bool on_cpu_;
  const Workers& workers_;
  /// The threads that call libtorch. One is enough to drive a GPU, and the rest make its examples.
  Workers drivers_;
  Supply supply_;
  TorchNetwork network_;
  /// It has no aids.
  TorchNetwork finished_;
  Optimiser optimiser_;
  std::vector<torch::Tensor> values_;
  /// libtorch makes these on demand and looks them up without a lock. Holding them for the whole
  /// run is what lets several threads differentiate at once.
  std::vector<std::shared_ptr<torch::autograd::Node>> accumulators_;
  torch::Tensor losses_ = torch::zeros({}, training_device());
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
  if (training_device().is_cpu()) mallopt(M_ARENA_MAX, 1);
  // The parts of a step are what runs side by side.
  at::set_num_threads(1);
  at::manual_seed(training.seed);
  return Run(task, training, workers).finish();
}

}  // namespace facesr
