#pragma once

#include "trainer/curriculum.hpp"
#include "trainer/task.hpp"

namespace facesr {

/// Teaches a `Restorer` to undo a degradation, at each of its levels and scales.
class RestorationTask : public Task {
 public:
  RestorationTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                  const Settings& settings);

  std::vector<Graph> graphs() const override { return graphs_of(design_.routes()); }
  Exercise draw(std::int64_t number, Random& random) const final;
  std::string validate(const TorchNetwork& network, const Workers& workers) const final;

 protected:
  /// A sheet's examples, as `PictureStack` holds them.
  struct Examples {
    torch::Tensor low;
    torch::Tensor high;
    /// 1 where `low` was only shrunk, and otherwise 0.
    torch::Tensor clean;
    /// Of each example's other frames, if it has any.
    torch::Tensor cues = {};
  };

  /// How much the exits on the way to a lesson's own count.
  static constexpr double kSideExitWeight = 0.15;

  RestorationTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                  const Settings& settings, Restorer design, Curriculum::Emphasis emphasis);

  virtual Examples make_examples(const Sheet& sheet, Random& random) const;
  /// The pictures at each of the route's exits.
  virtual std::vector<torch::Tensor> restore(const TorchNetwork& network, const Route& route,
                                             const Examples& examples) const;
  virtual torch::Tensor loss(const TorchNetwork& network, const Route& route,
                             const Examples& examples, double progress, Random& random) const;

  static torch::Tensor truth_at(int scale, const Examples& examples);
  const Curriculum& curriculum() const { return curriculum_; }
  const std::string& degradation() const { return degradation_; }

 private:
  Restorer design_;
  Curriculum curriculum_;
  std::string degradation_;
  double crops_in_a_part_;
};

}  // namespace facesr
