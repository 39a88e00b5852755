#include "pipeline/fusion.hpp"

#include <utility>

#include "base/fail.hpp"
#include "image/gradient.hpp"
#include "image/levels.hpp"
#include "image/resample.hpp"
#include "image/sharpness.hpp"
#include "methods/method.hpp"
#include "net/fusing_network.hpp"
#include "pipeline/engine.hpp"

namespace facesr {
namespace {

/// Without a prior, frames hold nothing finer than this.
constexpr int kSolvedScale = 4;
constexpr int kLargestArea = FusionRequest::kLargestSide;
constexpr int kMostFrames = 1000;
/// Input pixels that are solved for around the area, so that its rim is as good as its middle.
constexpr int kSolvedMargin = 4;
constexpr int kSolverSteps = 16;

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

/// The lens's sigma at the solved scale. The line was fitted to portraits, where it errs by about
/// 0.25.
float estimate_blur(const Plane& luma, float noise) {
  return std::clamp(-0.62F - 2.2F * sharpness_of(luma, noise), 0.6F, 3.F);
}

/// Edge-preserving regularised least squares: nothing but the recorded pixels goes in.
Planes from_evidence_alone(const FrameStack& stack, const Planes& colour, float blur) {
  // Compression repeats one frame's errors in the next, where no comparison can see them.
  constexpr float kUnseenVariance = 4;
  const float cost = 0.06F * (stack.noise() * stack.noise() + kUnseenVariance);
  Planes high = interpolate(colour, kSolvedScale);
  const Plane single = luma(high);
  const Evidence evidence(stack.observations(kSolvedScale), size_of(single), kSolvedScale, blur);
  Plane estimate = single;
  for (int round = 0; round < 2; ++round) {
    // Roughness costs less at the edges that have been found so far.
    const Gradient slope = Gradient::of(estimate);
    const Plane edges = gaussian_blur(slope.across.square() + slope.down.square(), 0.4F);
    estimate = evidence.solve(estimate, cost * (edges + 10).rsqrt(), kSolverSteps);
  }
  for (Plane& plane : high) plane += estimate - single;
  return high;
}

}  // namespace

std::string_view to_string(FrameUse use) {
  constexpr std::array<std::string_view, 5> kUses{"reference", "used", "duplicate", "unregistered",
                                                  "different"};
  return kUses[std::to_underlying(use)];
}

Fuser::Fuser(const FuserOptions& options) : options_(options) {
  check_scale(options.scale);
  if (options.prior) prior_.emplace(UpscalerOptions{.method = "net", .scale = options.scale});
}

Planes fuse_with_prior(const FrameStack& stack, const Planes& reference, int scale,
                       float face_width, const Workers& workers) {
  static const FusingNetwork network = [] {
    const Model model = Model::bundled("fusion");
    return FusingNetwork(Settings(find_method("net").options, model.info().options), model.file());
  }();
  return network.fuse(reference, scale, face_width, stack.helpers(),
                      std::bind_front(&FrameStack::cues, &stack), workers);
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
  views.reserve(frames.size());
  for (const ImageView& frame : frames) views.push_back(frame.crop(searched));
  const FrameStack stack(std::move(views), reference, relative_to(searched, window),
                         relative_to(searched, area), workers);

  const Planes colour = read_colour(frames[reference].crop(window));
  const int scale = fuser.options().scale;
  const float blur = estimate_blur(luma(colour), stack.noise());
  Fusion fusion{.image = Image(size_of(area) * scale, static_cast<int>(colour.size()),
                               frames[reference].depth()),
                .frames = stack.frames(),
                .blur = blur * static_cast<float>(scale) / kSolvedScale,
                .noise = stack.noise(),
                .frames_helped = !stack.helpers().empty()};
  Planes high;
  if (prior) {
    const LoadedMethod& net = prior->engine().main();
    const Subject subject = plan_crop(net, size_of(area)).subject;
    high = fusion.frames_helped ? fuse_with_prior(stack, colour, scale, subject.face_width, workers)
                                : net.estimate(colour, subject);
  } else {
    high = fusion.frames_helped ? from_evidence_alone(stack, colour, blur)
                                : interpolate(colour, scale);
  }
  if (const Size size = size_of(window) * scale; size_of(high[0]) != size)
    high = resize(high, size, Kernel::lanczos);
  if (fuser.options().levels) Levels::of(frames[reference]).apply(high);
  write_planes(high, relative_to(window, area) * scale, fusion.image, 0, 0);
  return fusion;
}

}  // namespace facesr
