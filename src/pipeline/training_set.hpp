#pragma once

#include <functional>

#include "facesr/training.hpp"
#include "methods/method.hpp"
#include "methods/training_face.hpp"

namespace facesr {

/// The faces that a method will learn from, and the description of the model to come.
class TrainingSet {
 public:
  /// Gives a picture by its index. If it throws `Error`, the picture is skipped for that reason.
  using Source = std::function<Image(int index)>;

  /// Checks the options before any work. Then takes pictures in a seeded order until it has
  /// `max_faces`; 0 is the method's own limit.
  TrainingSet(int picture_count, const Source& source, const TrainOptions& options, int max_faces,
              const Workers& workers);

  std::span<const TrainingFace> faces() const { return faces_; }
  /// By index.
  const std::vector<SkippedPicture>& skipped() const { return skipped_; }
  /// How many pictures were left unread because there were enough faces.
  int unread() const { return unread_; }
  const ModelInfo& info() const { return info_; }
  const Settings& settings() const { return settings_; }

  /// Trains a patch method.
  Model train(const Workers& workers) const;
  /// Throws unless there is something to learn from.
  void check_not_empty() const;

 private:
  std::vector<TrainingFace> faces_of(const Image& picture, const Workers& workers) const;
  void keep_one_size(const std::vector<int>& origins);
  void describe_faces(const Workers& workers);

  TrainOptions options_;
  const MethodSpec& spec_;
  Settings settings_;
  ModelInfo info_;
  std::vector<TrainingFace> faces_;
  std::vector<SkippedPicture> skipped_;
  int unread_ = 0;
};

}  // namespace facesr
