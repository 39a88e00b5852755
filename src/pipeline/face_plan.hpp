#pragma once

#include <future>

#include "pipeline/loaded_method.hpp"

namespace facesr {

/// What is to be done with one face, whether in a photo, a crop or a clip.
struct FacePlan {
  FaceStatus status = FaceStatus::interpolated;
  /// What the mask is drawn around.
  Box box;
  /// The input pixels that the method is given, and what it is told of them.
  Rect window;
  Subject subject = {};
  /// How much of the method's result on the picture's own grid is faded in, from 0 to 1.
  float own_grid = 0;
  /// How much of a `ShrunkFace` repairs the picture before the background method enlarges it.
  float shrunk = 0;
  /// If it is valid, it gives `LoadedMethod::estimate` for the window. It is not compared.
  std::shared_future<Planes> estimate = {};

  bool operator==(const FacePlan& other) const {
    const auto fields = [](const FacePlan& plan) {
      return std::tie(plan.status, plan.box, plan.window, plan.subject, plan.own_grid, plan.shrunk);
    };
    return fields(*this) == fields(other);
  }
};

/// `opacity`, from 0 to 1, lets a face in a clip fade in and out.
FacePlan plan_face(const LoadedMethod& method, const Face& face, Size picture, float opacity = 1);

/// For a picture that is all one face.
FacePlan plan_crop(const LoadedMethod& method, Size picture);

/// The plans that only one of the lists has, or that have changed places.
std::vector<FacePlan> differences(std::span<const FacePlan> before,
                                  std::span<const FacePlan> after);

}  // namespace facesr
