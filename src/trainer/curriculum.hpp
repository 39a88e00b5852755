#pragma once

#include "net/restorer.hpp"
#include "trainer/crops.hpp"

namespace facesr {

/// One kind of example. Widths are of faces, in pixels of the core.
struct Lesson {
  int level = 0;
  int scale = 4;
  float narrowest = 0;
  float widest = 0;
  /// Of the training time.
  float share = 0;

  /// How many pixels of the truth make one of the core.
  float magnification() const { return static_cast<float>(scale << level); }
};

/// Some examples of one lesson and one size.
struct Sheet {
  const CropSource* source;
  int level;
  int scale;
  /// In pixels of the truth.
  float face_width;
  /// In pixels of the input.
  int side;
  int count;
};

/// Shares a restoring network's time among its levels and scales, and among sizes of face.
class Curriculum {
 public:
  /// Multiplies a lesson's usual share.
  using Emphasis = float (*)(const Lesson&);

  /// A few of the pictures are held out, chosen by their pixels alone, so that every run on them
  /// holds out the same ones.
  Curriculum(std::span<const TrainingFace> pictures, const ModelInfo& info, const Restorer& design,
             Emphasis emphasis);

  /// It costs about as much as `crops` crops of the main lesson.
  Sheet sheet(std::int64_t number, double crops, Random& random) const;
  /// The same sheets every time, on the held-out pictures.
  std::vector<Sheet> exam() const;
  /// The sharp truth for one example.
  Planes draw(const Sheet& sheet, Random& random) const;

 private:
  using Pictures = std::vector<const TrainingFace*>;

  Curriculum(const std::pair<Pictures, Pictures>& split, const ModelInfo& info,
             const Restorer& design, Emphasis emphasis);
  Sheet sheet_for(const Lesson& lesson, const CropSource& source, double crops,
                  Random& random) const;

  Restorer design_;
  /// Whether the network is also to serve backgrounds.
  bool whole_pictures_;
  double crop_cost_;
  CropSource training_;
  CropSource held_out_;
  /// Their shares sum to 1.
  std::vector<Lesson> lessons_;
};

}  // namespace facesr
