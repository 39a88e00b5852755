#pragma once

#include "face/face_design.hpp"
#include "trainer/collage.hpp"
#include "trainer/task.hpp"

namespace facesr {

/// Teaches the detector's two networks together: the judge is shown what the sweep has just found.
/// What either took for a face comes back in later collages.
class DetectionTask final : public Task {
 public:
  /// One picture in twenty is held out. The option "batch" counts collages.
  DetectionTask(std::span<const LabelledPicture> pictures, const Settings& settings);

  std::vector<Graph> graphs() const override { return graphs_; }
  Exercise draw(std::int64_t number, Random& random) const override;
  std::string validate(const TorchNetwork& network, const Workers& workers) const override;

 private:
  struct Scenes;

  std::vector<Spot> recall_mistakes(std::int64_t number, Random& random) const;
  torch::Tensor loss(const TorchNetwork& network, const Scenes& scenes, Random& random) const;

  std::vector<Graph> graphs_;
  std::vector<const LabelledPicture*> held_out_;
  CollageSource source_;
  int parts_;
  int collages_in_a_part_;
  /// A ring with a place for each recent collage. A step reads only those of earlier steps, so on a
  /// CPU threads cannot change the result. A resumed run starts with none.
  mutable std::vector<std::vector<Spot>> mistakes_;
  mutable std::mutex mutex_;
};

}  // namespace facesr
