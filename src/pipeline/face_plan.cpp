#include "pipeline/face_plan.hpp"

#include "face/blend.hpp"
#include "face/boxes.hpp"
#include "net/restorer.hpp"

namespace facesr {
namespace {

bool is_network(const LoadedMethod& method) {
  return method.spec().family == MethodSpec::Family::network;
}

/// Fills in the status and the shares, from the subject's width.
FacePlan decided(FacePlan plan, const LoadedMethod& method, bool profile, float opacity) {
  if (!method.model()) return plan;
  plan.status = FaceStatus::enhanced;
  if (method.spec().background.empty()) return plan;

  const ModelInfo& info = method.model()->info();
  const float width = plan.subject.face_width;
  if (!is_network(method) && width > static_cast<float>(info.max_face)) {
    plan.status = FaceStatus::too_large;
  } else if (width < static_cast<float>(info.min_face) ||
             std::min(plan.window.width, plan.window.height) < method.method().smallest_side()) {
    plan.status = FaceStatus::too_small;
  } else if (!is_network(method) && profile) {
    plan.status = FaceStatus::profile;
  } else {
    const float handed = handed_over(width, info.max_face);
    plan.own_grid = opacity * (1 - handed);
    // The repair comes in early, so that what the own result fades to is already restored.
    plan.shrunk = opacity * std::min(1.F, 5 * handed);
  }
  return plan;
}

}  // namespace

FacePlan plan_face(const LoadedMethod& method, const Face& face, Size picture, float opacity) {
  FacePlan plan{.box = face.box, .window = face_window(face.box, picture)};
  plan.subject.face_width = std::max(face.box.width, face.box.height / 2);
  if (method.model() && !is_network(method)) {
    const ModelInfo& info = method.model()->info();
    const Similarity to_frame =
        Similarity::fit(landmarks_of(relative_to(plan.window, face)), info.landmarks);
    plan.subject.to_frame = Similarity{1 / static_cast<float>(info.scale)}.after(to_frame);
  }
  return decided(plan, method, in_profile(face), opacity);
}

FacePlan plan_crop(const LoadedMethod& method, Size picture) {
  const Box all = as_box(whole(picture));
  FacePlan plan{.box = all, .window = whole(picture)};
  if (is_network(method)) {
    plan.subject.face_width = face_in_crop(picture).width;
  } else if (method.model()) {
    // A crop of another size is taken to show the same view as the frame.
    const ModelInfo& info = method.model()->info();
    const Box frame = as_box(whole(info.frame / info.scale));
    const float zoom = std::sqrt(area_of(frame) / area_of(all));
    plan.subject.to_frame = {
        zoom, {(frame.width - zoom * all.width) / 2, (frame.height - zoom * all.height) / 2}};
    plan.subject.face_width =
        zoom == 1 ? static_cast<float>(info.min_face)
                  : face_width(info.landmarks) / static_cast<float>(info.scale) / zoom;
  }
  return decided(plan, method, false, 1);
}

std::vector<FacePlan> differences(std::span<const FacePlan> before,
                                  std::span<const FacePlan> after) {
  std::vector<FacePlan> different;
  auto unmatched = before.begin();
  for (const FacePlan& plan : after) {
    const auto match = std::find(unmatched, before.end(), plan);
    if (match == before.end()) {
      different.push_back(plan);
      continue;
    }
    different.insert(different.end(), unmatched, match);
    unmatched = std::next(match);
  }
  different.insert(different.end(), unmatched, before.end());
  return different;
}

}  // namespace facesr
