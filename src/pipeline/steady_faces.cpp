#include "pipeline/steady_faces.hpp"

#include "face/boxes.hpp"
#include "pipeline/frame_changes.hpp"
#include "pipeline/fusion.hpp"

namespace facesr {
namespace {

/// A wide face costs more to register, and gains less.
constexpr int kEarlierFrames = 4;
constexpr int kEarlierFramesOfAWideFace = 2;
constexpr float kWideFace = 80;

Planes restore_last(const LoadedMethod& method, const std::vector<Image>& frames, Rect window,
                    Rect face, const Subject& subject) {
  const Workers alone;
  const FrameStack stack({frames.begin(), frames.end()}, static_cast<int>(frames.size()) - 1,
                         window, face, alone);
  const Planes low = read_colour(frames.back().view().crop(window));
  if (stack.helpers().empty()) return method.estimate(low, subject);
  // Texture is laid on the steadied face, since noise would otherwise make it boil.
  if (method.spec().synthesises)
    return method.estimate(fuse_with_prior(stack, low, 1, subject.face_width, alone), subject);
  return fuse_with_prior(stack, low, method.scale(), subject.face_width, alone);
}

}  // namespace

SteadyFaces::SteadyFaces(const Engine& engine)
    : method_(engine.brushes().faces),
      // Fusion would take the place of a user's own `net`.
      enabled_(method_.spec().synthesises ||
               (method_.spec().name == "net" && !engine.options().model)) {}

void SteadyFaces::advance(std::shared_ptr<const Image> frame,
                          const std::vector<TrackedFace>& faces) {
  if (!enabled_) return;
  if (!moments_.empty() && !are_alike(*frame, *moments_.back().frame)) moments_.clear();
  if (moments_.size() > kEarlierFrames) moments_.pop_front();
  Moment& now = moments_.emplace_back(Moment{std::move(frame), {}});
  std::ranges::transform(faces, std::back_inserter(now.tracks), &TrackedFace::track);
}

std::shared_future<Planes> SteadyFaces::estimate(const FacePlan& plan, std::size_t index) const {
  const Moment& now = moments_.back();
  const float width = plan.subject.face_width;
  const int most = width > kWideFace ? kEarlierFramesOfAWideFace : kEarlierFrames;
  // A track ends at a cut, so no earlier shot is drawn on.
  const auto shows_it = [&](const Moment& moment) {
    return now.tracks.empty() || std::ranges::contains(moment.tracks, now.tracks[index]);
  };
  auto first = std::prev(moments_.end());
  while (first != moments_.begin() && moments_.end() - first <= most && shows_it(first[-1]))
    --first;

  const Rect searched =
      intersect(grow(plan.window, static_cast<int>(width / 4)), whole(now.frame->size()));
  std::vector<Image> frames;
  for (; first != moments_.end(); ++first) frames.emplace_back(first->frame->view().crop(searched));
  return std::async(std::launch::deferred, restore_last, std::cref(method_), std::move(frames),
                    relative_to(searched, plan.window),
                    relative_to(searched, intersect(enclose(plan.box), plan.window)), plan.subject);
}

}  // namespace facesr
