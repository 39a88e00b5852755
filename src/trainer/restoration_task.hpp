#pragma once

#include "net/restorer.hpp"
#include "trainer/crops.hpp"
#include "trainer/task.hpp"

namespace facesr {

/// Teaches a `Restorer` to undo a degradation, at each of its levels and scales.
class RestorationTask final : public Task {
 public:
  /// A few of the pictures are held out, chosen by their pixels alone, so that every run on them
  /// holds out the same ones.
  RestorationTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                  const Settings& settings);

  std::vector<Graph> graphs() const override { return graphs_of(design_.routes()); }
  int parts() const override;
  torch::Tensor loss(const TorchNetwork& network, std::int64_t part, double progress,
                     Random& random) const override;
  std::string validate(const TorchNetwork& network, const Workers& workers) const override;

  /// One kind of example. Widths are of faces, in pixels of the core.
  struct Lesson {
    int level = 0;
    int scale = 4;
    float narrowest = 0;
    float widest = 0;
    /// Of the training time.
    float share = 0;
  };

 private:
  struct Example;
  struct Errors;
  using Pictures = std::vector<const TrainingFace*>;

  RestorationTask(const std::pair<Pictures, Pictures>& split, const ModelInfo& info,
                  const Settings& settings);

  /// Examples of one size, worth about `crops` crops of the main lesson in time.
  std::vector<Example> draw(const CropSource& source, const Lesson& lesson, const Route& route,
                            double crops, Random& random) const;
  Example degrade(Planes high, const Route& route, Random& random) const;
  /// For each of the route's exits.
  static std::vector<Errors> errors(const TorchNetwork& network, const Route& route,
                                    std::vector<Example> examples);

  Restorer design_;
  std::string degradation_;
  int batch_;
  /// Whether the network is also to serve backgrounds.
  bool whole_pictures_;
  double crop_cost_;
  CropSource training_;
  CropSource held_out_;
  std::vector<Lesson> lessons_;
};

}  // namespace facesr
