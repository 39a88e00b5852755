#pragma once

#include "face/face_design.hpp"
#include "trainer/collage.hpp"
#include "trainer/task.hpp"

namespace facesr {

/// Teaches the detector's two networks together: the judge is shown what the sweep has just found.
/// What either took for a face comes back in later collages.
class DetectionTask final : public Task {
 public:
  /// One picture in twenty is held out.
  explicit DetectionTask(std::span<const LabelledPicture> pictures);

  std::vector<Graph> graphs() const override { return graphs_; }
  int parts() const override;
  torch::Tensor loss(const TorchNetwork& network, std::int64_t part, double progress,
                     Random& random) const override;
  std::string validate(const TorchNetwork& network, const Workers& workers) const override;

 private:
  std::vector<Spot> recall_mistakes(std::int64_t part, Random& random) const;

  std::vector<Graph> graphs_;
  std::vector<const LabelledPicture*> held_out_;
  CollageSource source_;
  /// A ring with a place for each recent part. A part reads only those of earlier steps, so it
  /// needs no lock, and threads cannot change the result. A resumed run starts with none.
  mutable std::vector<std::vector<Spot>> mistakes_;
};

}  // namespace facesr
