#include "pipeline/fusion.hpp"

#include "base/fail.hpp"
#include "image/camera.hpp"
#include "image/gradient.hpp"
#include "image/levels.hpp"
#include "image/resample.hpp"
#include "image/sharpness.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/frame_stack.hpp"

namespace facesr {
namespace {

constexpr int kFusionScale = Fusion::kScale;
constexpr int kLargestArea = FusionRequest::kLargestSide;
constexpr int kMostFrames = 1000;
/// Input pixels that are solved for around the area, so that its rim is as good as its middle.
constexpr int kSolvedMargin = 4;
constexpr int kSolverSteps = 16;

using Enlarge = std::function<Planes(const Planes&)>;

/// A position of the pixel grid, in enlarged pixels. The network errs differently in a mirror.
struct Refilming {
  int x;
  int y;
  bool mirrored;
};
constexpr std::array<Refilming, 8> kRefilmings{{{0, 0, false},
                                                {2, 0, true},
                                                {0, 2, true},
                                                {2, 2, false},
                                                {1, 1, false},
                                                {-1, 1, true},
                                                {1, -1, true},
                                                {-1, -1, false}}};

void check_frames(std::span<const ImageView> frames, int reference, Rect area) {
  require(reference >= 0 && reference < std::ssize(frames),
          "the reference is frame {}, but the frames run from 0 to {}", reference,
          frames.size() - 1);
  const Size size = frames[reference].size();
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (frames[i].size() != size) {
      fail(ErrorCode::bad_picture, "frame {} is {}x{}, but the reference is {}x{}", i,
           frames[i].width(), frames[i].height(), size.width, size.height);
    }
  }
  // Compared by subtraction, since the far edge of a box near 2^31 would overflow.
  require(!is_empty(area) && area.x >= 0 && area.y >= 0 && area.width <= size.width - area.x &&
              area.height <= size.height - area.y,
          "the box {},{},{},{} reaches outside the {}x{} frame", area.x, area.y, area.width,
          area.height, size.width, size.height);
  if (std::max(area.width, area.height) > kLargestArea || frames.size() > kMostFrames) {
    fail(ErrorCode::too_large,
         "fusion takes up to {0}x{0} pixels of {1} frames; give a box around the face",
         kLargestArea, kMostFrames);
  }
}

/// The lens's sigma. The line was fitted to portraits, where it errs by about 0.25.
float estimate_blur(const Plane& luma, float noise) {
  return std::clamp(-0.62F - 2.2F * sharpness_of(luma, noise), 0.6F, 3.F);
}

/// What each pixel pays for roughness: in proportion to `cost`, and less at the guide's edges.
Plane smoothness_under(const Plane& guide, float cost) {
  const Gradient gradient = Gradient::of(guide);
  return cost *
         (gaussian_blur(gradient.across.square() + gradient.down.square(), 0.4F) + 10).pow(-0.5F);
}

/// Edge-preserving regularised least squares: nothing but the recorded pixels goes in.
Plane from_evidence_alone(const Evidence& evidence, Plane estimate, float noise) {
  const Plane flat = Plane::Zero(estimate.rows(), estimate.cols());
  // Compression repeats one frame's errors in the next, where no comparison can see them.
  constexpr float kUnseenVariance = 4;
  for (int round = 0; round < 2; ++round) {
    estimate = evidence.solve(estimate, flat,
                              smoothness_under(estimate, 0.06F * (noise * noise + kUnseenVariance)),
                              kSolverSteps);
  }
  return estimate;
}

/// The variance of the reference's error, as what the network chose not to explain under any blur.
float unexplained_variance(const Plane& enlarged, const Plane& recorded) {
  float least = INFINITY;
  for (const float blur : {0.F, 0.8F, 1.2F, 1.6F, 2.F, 2.4F, 3.F}) {
    const Plane shrunk = Camera{.blur = blur}.shrinker(size_of(enlarged), kFusionScale)(enlarged);
    least = std::min(least, (shrunk - recorded).square().mean());
  }
  return least;
}

/// The network's picture, corrected by the evidence, is clean enough to be "filmed" again at other
/// positions of the pixel grid. The network enlarges each; their mean is corrected once more.
Plane from_evidence_and_prior(const Evidence& evidence, const Planes& single, const Plane& recorded,
                              float noise, const Enlarge& enlarge, const Workers& workers) {
  const Plane first = luma(single);
  const float common_error = std::max(0.F, unexplained_variance(first, recorded) - noise * noise);
  const float variance =
      noise * noise + 1 + 28 * common_error;  // More frames do not average it away.
  const Plane correction =
      evidence.solve(first, first, smoothness_under(first, 0.015F * variance), kSolverSteps) -
      first;
  const Planes corrected =
      map_planes(single, [&](const Plane& plane) -> Plane { return plane + correction; });

  const Size size = size_of(first);
  const SeparableFilter sensor = Camera().shrinker(size, kFusionScale);
  Planes again(kRefilmings.size());
  workers.for_each("fusing", again.size(), [&](int i) {
    const Refilming& view = kRefilmings[i];
    const auto turned = [&](Plane plane) {
      if (view.mirrored) plane.rowwise().reverseInPlace();
      return plane;
    };
    const Planes filmed = map_planes(corrected, [&](const Plane& plane) {
      return turned(sensor(crop_replicating(plane, {view.x, view.y, size.width, size.height})));
    });
    again[i] = crop_replicating(turned(luma(enlarge(filmed))),
                                {-view.x, -view.y, size.width, size.height});
  });
  Plane mean = Plane::Zero(size.height, size.width);
  for (const Plane& plane : again) mean += plane / static_cast<float>(again.size());
  return evidence.solve(mean, mean, smoothness_under(mean, 0.12F * variance), kSolverSteps);
}

}  // namespace

std::string_view to_string(FrameUse use) {
  constexpr std::array<std::string_view, 5> kUses{"reference", "used", "duplicate", "unregistered",
                                                  "different"};
  return kUses[static_cast<int>(use)];
}

Fuser::Fuser(const FuserOptions& options) : options_(options) {
  if (options.prior) prior_.emplace(UpscalerOptions{.method = "net", .scale = kFusionScale});
}

Fusion Fuser::operator()(std::span<const ImageView> frames, const FusionRequest& request) const {
  return fuse_frames(*this, frames, request, Workers(options_.threads, request.progress));
}

Fusion fuse_frames(const Fuser& fuser, std::span<const ImageView> frames,
                   const FusionRequest& request, const Workers& workers) {
  require(!frames.empty(), "there are no frames to fuse");
  const int reference = request.reference.value_or(static_cast<int>(frames.size()) / 2);
  const Rect area = request.area.value_or(whole(frames[0].size()));
  check_frames(frames, reference, area);
  const std::optional<Upscaler>& prior = fuser.prior();

  // The face may wander by its own size.
  const Rect searched = intersect(grow(area, std::max({area.width, area.height, kSolvedMargin})),
                                  whole(frames[0].size()));
  const Rect window = intersect(grow(area, kSolvedMargin), searched);
  std::vector<ImageView> views;
  for (const ImageView& frame : frames) views.push_back(frame.crop(searched));
  const FrameStack stack(std::move(views), reference, relative_to(searched, window),
                         relative_to(searched, area), workers);

  const Planes colour = read_colour(frames[reference].crop(window));
  const Plane recorded = luma(colour);
  Fusion fusion{{},
                stack.frames(),
                estimate_blur(recorded, stack.noise()),
                stack.noise(),
                !stack.helpers().empty()};
  const Enlarge enlarge = [&](const Planes& low) {
    if (!prior) return interpolate(low, kFusionScale);
    const LoadedMethod& network = prior->engine().main();
    return network.enlarge(low, plan_crop(network, size_of(area)).subject);
  };
  Planes high = enlarge(colour);
  if (fusion.frames_helped) {
    const Plane single = luma(high);
    const Evidence evidence(stack.observations(kFusionScale), size_of(single), kFusionScale,
                            fusion.blur);
    const Plane fused =
        prior ? from_evidence_and_prior(evidence, high, recorded, fusion.noise, enlarge, workers)
              : from_evidence_alone(evidence, single, fusion.noise);
    for (Plane& plane : high) plane += fused - single;
  }
  if (fuser.options().levels) Levels::of(frames[reference]).apply(high);
  fusion.image =
      Image(size_of(area) * kFusionScale, static_cast<int>(high.size()), frames[reference].depth());
  write_planes(high, relative_to(window, area) * kFusionScale, fusion.image, 0, 0);
  return fusion;
}

}  // namespace facesr
