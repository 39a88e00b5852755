#include "pipeline/clip_painter.hpp"

#include "base/fail.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"
#include "pipeline/frame_changes.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

/// A network sees about twice this far, but what lies beyond moves its result by a level or two.
constexpr int kFeltReach = 8;

}  // namespace

ClipPainter::ClipPainter(const Engine& engine, Request request)
    : engine_(engine),
      request_(std::move(request)),
      follower_(engine.options().min_score),
      steady_(engine) {
  require(request_.picture && !request_.crops, "a clip is enlarged whole, without crops");
}

ClipPainter::Work ClipPainter::plan(const ImageView& frame, double seconds,
                                    const Workers& workers) {
  check_enlargeable(frame.size(), frame.channels() * bytes_per_sample(frame.depth()),
                    engine_.options().scale);
  Work work;
  // The follower sees the levelled frame too, since it finds few faces in a dark one.
  work.frame = std::make_shared<const Image>(
      engine_.options().levels ? levels_.advance(frame, seconds).applied_to(frame) : Image(frame));
  if (engine_.looks_for_faces(request_)) {
    work.faces = follower_.advance(*work.frame, seconds, workers);
    for (TrackedFace& one : work.faces)
      work.plans.push_back(engine_.plan(one.face, frame.size(), one.presence));
  } else {
    work.plans = engine_.cast(*work.frame, request_, workers).plans;
  }

  // Interpolation costs no more than reusing it would.
  if (are_alike(*work.frame, basis_) && engine_.brushes().background.model()) {
    find_stale_parts(work);
  } else {
    work.stale = {whole(frame.size())};
  }
  if (work.stale == std::vector{whole(frame.size())}) {
    work.drifted.clear();
    basis_ = Image(work.frame->view());
  } else {
    work.basis = Image(basis_.view());
  }
  steady_.advance(work.frame, work.faces, work.plans);
  plans_ = work.plans;
  return work;
}

void ClipPainter::find_stale_parts(Work& work) {
  FrameChanges changes = take_changes(*work.frame, basis_);
  const LoadedMethod& background = engine_.background();
  const int bleed = colour_reach(*work.frame);
  std::vector<Rect> reached;
  const auto spread = [&](Rect area) { reached.push_back(grow(area, kFeltReach + bleed)); };
  const auto redo = [&](const FacePlan& plan) {
    if (plan.shrunk > 0) spread(plan.window);
    if (plan.own_grid > 0) reached.push_back(plan.window);
  };
  std::ranges::for_each(changes.changed, spread);
  std::ranges::for_each(differences(plans_, work.plans), redo);
  for (FacePlan& plan : work.plans) {
    if (std::ranges::any_of(changes.changed, [&](Rect run) { return touch(run, plan.window); })) {
      redo(plan);
    } else if (const auto same = std::ranges::find(plans_, plan); same != plans_.end()) {
      plan.estimate = same->estimate;  // A part of it may yet be painted again.
    }
  }
  const Size size = basis_.size();
  work.stale = cover(reached, size, [&](Rect area) {
    return pixel_count(size_of(background.window_for(area, size)));
  });
  work.drifted = std::move(changes.drifted);
}

void ClipPainter::enlarge(Work& work, const Workers& workers) const {
  work.patches.resize(work.stale.size());
  workers.for_each(work.stale.size(), [&](int i) {
    work.patches[i] = engine_.render(work.basis.empty() ? *work.frame : work.basis, work.stale[i],
                                     work.plans, workers);
  });
}

Image ClipPainter::assemble(Work& work) {
  const int scale = engine_.options().scale;
  if (work.basis.empty()) {
    canvas_ = std::move(work.patches[0]);
  } else {
    for (std::size_t i = 0; i < work.stale.size(); ++i)
      as_mat(work.patches[i]).copyTo(as_mat(canvas_.view().crop(work.stale[i] * scale)));
  }
  Image result(canvas_.view());
  for (const Rect& run : work.drifted) {
    const Rect place = run * scale;
    const Planes now = read_planes(work.frame->view().crop(run));
    const Planes then = read_planes(work.basis.view().crop(run));
    const SeparableFilter interpolate = resampler(size_of(run), size_of(place));
    Planes shown = read_planes(result.view().crop(place));
    for (std::size_t c = 0; c < shown.size(); ++c) shown[c] += interpolate(Plane(now[c] - then[c]));
    write_planes(shown, whole(size_of(place)), result, place.x, place.y);
  }
  return result;
}

}  // namespace facesr
