#include "facesr/video.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/stream.hpp"
#include "face/detector.hpp"
#include "pipeline/clip_painter.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

void check_time(double seconds) {
  require(std::isfinite(seconds), "a frame's time is {}, but must be a number of seconds", seconds);
}

}  // namespace

struct Tracker::State {
  Workers workers;
  Follower follower;
};

Tracker::Tracker(const DetectOptions& options)
    : state_(new State{Workers(options.threads, options.progress), Follower(options.min_score)}) {
  check_min_score(options.min_score);
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

std::vector<TrackedFace> Tracker::operator()(const ImageView& frame, double seconds) {
  check_time(seconds);
  return state_->follower.advance(frame, seconds, state_->workers);
}

struct ClipUpscaler::State {
  struct Waiting {
    Image frame;
    double seconds;
  };

  State(Upscaler given, Request wanted) : upscaler(std::move(given)), request(std::move(wanted)) {
    begin_clip();
  }

  void begin_clip() {
    waiting.clear();
    painter.emplace(upscaler.engine(), request);
  }

  std::vector<EnlargedFrame> enlarge_waiting() {
    const Workers watched = workers.reporting_to(request.progress);
    std::vector<EnlargedFrame> results;
    auto next = waiting.begin();
    const auto plan = [&]() -> std::optional<ClipPainter::Work> {
      if (next == waiting.end()) return std::nullopt;
      const Waiting one = std::move(*next++);
      return painter->plan(one.frame, one.seconds, workers);
    };
    const auto enlarge = [&](ClipPainter::Work& work) { painter->enlarge(work, workers); };
    const auto assemble = [&](ClipPainter::Work& work) {
      results.push_back(
          {painter->assemble(work), waiting[results.size()].seconds, std::move(work.faces)});
      watched.report("frames",
                     static_cast<double>(results.size()) / static_cast<double>(waiting.size()));
    };
    stream_in_order(workers, static_cast<int>(waiting.size()), plan, enlarge, assemble);
    waiting.clear();
    return results;
  }

  Upscaler upscaler;
  Request request;
  Workers workers{upscaler.options().threads};
  std::optional<ClipPainter> painter;
  std::vector<Waiting> waiting;
};

ClipUpscaler::ClipUpscaler(const Upscaler& upscaler, const Request& request)
    : state_(std::make_unique<State>(upscaler, request)) {}

ClipUpscaler::ClipUpscaler(ClipUpscaler&&) noexcept = default;
ClipUpscaler& ClipUpscaler::operator=(ClipUpscaler&&) noexcept = default;
ClipUpscaler::~ClipUpscaler() = default;

std::vector<EnlargedFrame> ClipUpscaler::push(const ImageView& frame, double seconds) try {
  check_time(seconds);
  state_->waiting.push_back({Image(frame), seconds});
  const int wanted =
      frames_at_once(frame.size() * state_->upscaler.options().scale, state_->workers.threads());
  if (std::ssize(state_->waiting) < wanted) return {};
  return state_->enlarge_waiting();
} catch (...) {
  state_->begin_clip();
  throw;
}

std::vector<EnlargedFrame> ClipUpscaler::finish() try {
  std::vector<EnlargedFrame> results = state_->enlarge_waiting();
  state_->begin_clip();
  return results;
} catch (...) {
  state_->begin_clip();
  throw;
}

}  // namespace facesr
