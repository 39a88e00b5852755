#include "pipeline/steady_faces.hpp"

#include <opencv2/imgproc.hpp>

#include "face/boxes.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"
#include "pipeline/frame_changes.hpp"
#include "pipeline/fusion.hpp"

namespace facesr {
namespace {

/// A wide face costs more to register, and gains less.
constexpr int kEarlierFrames = 4;
constexpr int kEarlierFramesOfAWideFace = 2;
constexpr float kWideFace = 80;
/// The last result's share of the next, where the frames agree.
constexpr float kCarriedShare = 0.7F;
/// Where two results differ by this many grey levels, half of that share is kept.
constexpr float kCarriedDifference = 6;
/// A motion of this many pixels is as likely to be noise, which would make a still face tremble.
constexpr float kDoubtfulMotion = 0.08F;

/// A face in some frames, of which the last is the present one. Places are in those frames.
struct Passage {
  std::vector<Image> frames;
  Rect window;
  Rect face;
  Subject subject;
  /// The result for the frame before, if there is one, and its window.
  std::shared_future<Planes> last = {};
  Rect last_window = {};
};

/// Moves the last result to the present pose, and mixes it in where nothing else has changed.
void carry_over(const Passage& passage, const FrameStack& stack, Planes& high) {
  const Planes& last = passage.last.get();
  const Size size = size_of(high[0]);
  const int scale = size.width / passage.window.width;
  if (size_of(last[0]) != size_of(passage.last_window) * scale) return;

  const int before = static_cast<int>(passage.frames.size()) - 2;
  const SeparableFilter enlarge = resampler(size_of(passage.window), size, Kernel::linear);
  Flow moved = stack.displacement(before);
  const Plane distance = moved.across.square() + moved.down.square();
  for (Plane* axis : {&moved.across, &moved.down})
    *axis *= distance / (distance + kDoubtfulMotion * kDoubtfulMotion);
  const Rect place = relative_to(passage.last_window, passage.window) * scale;
  const auto count_from = [](int first, int count) {
    return Eigen::ArrayXf::LinSpaced(count, static_cast<float>(first),
                                     static_cast<float>(first + count - 1));
  };
  const Plane across =
      (scale * enlarge(moved.across)).rowwise() + count_from(place.x, size.width).transpose();
  const Plane down = (scale * enlarge(moved.down)).colwise() + count_from(place.y, size.height);
  Planes changes;
  for (std::size_t c = 0; c < high.size(); ++c) {
    Plane carried(size.height, size.width);
    cv::remap(as_mat(last[c]), as_mat(carried), as_mat(across), as_mat(down), cv::INTER_CUBIC,
              cv::BORDER_REPLICATE);
    changes.emplace_back(carried - stack.offset(before) - high[c]);
  }
  const Plane difference = resize(Plane(luma(changes).square()), size_of(passage.window));
  const Plane share =
      enlarge(Plane(kCarriedShare * stack.trust(before) /
                    (1 + difference.max(0.F) / (kCarriedDifference * kCarriedDifference))));
  for (std::size_t c = 0; c < high.size(); ++c) high[c] += share * changes[c];
}

/// The passage is given up, or each result would keep every earlier one alive.
Planes restore(const LoadedMethod& method, Passage&& given) {
  const Passage passage = std::move(given);
  const auto& [frames, window, face, subject, last, last_window] = passage;
  const Workers alone;
  const FrameStack stack({frames.begin(), frames.end()}, static_cast<int>(frames.size()) - 1,
                         window, face, alone);
  const Planes low = read_colour(frames.back().view().crop(window));
  const auto fused = [&](int scale) {
    return fuse_with_prior(stack, low, scale, subject.face_width, alone);
  };
  // Texture is laid on the steadied face, since noise would otherwise make it boil.
  Planes high = stack.helpers().empty()     ? method.estimate(low, subject)
                : method.spec().synthesises ? method.estimate(fused(1), subject)
                                            : fused(method.scale());
  if (last.valid()) carry_over(passage, stack, high);
  return high;
}

}  // namespace

SteadyFaces::SteadyFaces(const Engine& engine)
    : method_(engine.brushes().faces),
      // Fusion would take the place of a user's own `net`.
      enabled_(method_.spec().synthesises ||
               (method_.spec().name == "net" && !engine.options().model)) {}

void SteadyFaces::advance(std::shared_ptr<const Image> frame, const std::vector<TrackedFace>& faces,
                          std::vector<FacePlan>& plans) {
  if (!enabled_) return;
  if (!moments_.empty() && !are_alike(*frame, *moments_.back().frame)) moments_.clear();
  if (moments_.size() > kEarlierFrames) moments_.pop_front();
  moments_.push_back({std::move(frame), {}});
  for (int i = 0; i < std::ssize(plans); ++i) {
    const int track = faces.empty() ? i : faces[i].track;
    FacePlan& plan = plans[i];
    if (plan.own_grid > 0 && !plan.estimate.valid()) plan.estimate = estimate(plan, track);
    moments_.back().plans[track] = plan;
  }
}

std::shared_future<Planes> SteadyFaces::estimate(const FacePlan& plan, int track) const {
  const float width = plan.subject.face_width;
  const int most = width > kWideFace ? kEarlierFramesOfAWideFace : kEarlierFrames;
  // A track ends at a cut, so no earlier shot is drawn on.
  const auto now = std::prev(moments_.end());
  auto first = now;
  while (first != moments_.begin() && now - first < most && first[-1].plans.contains(track))
    --first;

  const Rect searched =
      intersect(grow(plan.window, static_cast<int>(width / 4)), whole(now->frame->size()));
  Passage passage{.frames = {},
                  .window = relative_to(searched, plan.window),
                  .face = relative_to(searched, intersect(enclose(plan.box), plan.window)),
                  .subject = plan.subject};
  if (first != now) {
    const FacePlan& last = now[-1].plans.at(track);
    passage.last = last.estimate;
    passage.last_window = relative_to(searched, last.window);
  }
  for (; first != moments_.end(); ++first)
    passage.frames.emplace_back(first->frame->view().crop(searched));
  return std::async(std::launch::deferred, restore, std::cref(method_), std::move(passage));
}

}  // namespace facesr
