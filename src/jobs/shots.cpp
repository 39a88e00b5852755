#include "jobs/shots.hpp"

#include <deque>
#include <map>

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "face/follower.hpp"
#include "jobs/clip_jobs.hpp"
#include "jobs/track_log.hpp"
#include "pipeline/engine.hpp"

namespace facesr {
namespace {

/// Room around the area for the face to move in, beyond what tracking has taken out.
constexpr int kTrackedRoom = 8;

/// How many frames go with a reference on each side.
struct Reach {
  explicit Reach(int length) : before(length / 2), after(length - 1 - before) {}

  int before;
  int after;
};

struct FrameWithFaces {
  std::shared_ptr<const Frame> frame;
  std::vector<TrackedFace> faces = {};

  const TrackedFace* face_of(int track) const {
    const auto found = std::ranges::find(faces, track, &TrackedFace::track);
    return found != faces.end() && found->presence > 0.5F ? &*found : nullptr;
  }

  /// `crop` is slid back inside the frame if need be.
  Shot::Take take(Rect crop) const {
    crop.x = std::clamp(crop.x, 0, frame->image.width() - crop.width);
    crop.y = std::clamp(crop.y, 0, frame->image.height() - crop.height);
    return {frame->number, frame->seconds, crop, Image(frame->image.view().crop(crop))};
  }
};

using Recent = std::deque<FrameWithFaces>;

/// The frames around `recent[middle]` that show the face, each cut where it has moved to.
Shot shot_of(const TrackedFace& tracked, const Recent& recent, int middle, Reach reach) {
  const Size size = recent[middle].frame->image.size();
  Shot shot{tracked.face, recent[middle].frame, crop_area(tracked.face, size)};
  const Rect crop = intersect(grow(shot.area, kTrackedRoom), whole(size));
  const Point from = centre_of(tracked.face.box);
  const int last = std::min<int>(std::ssize(recent) - 1, middle + reach.after);
  for (int i = std::max(0, middle - reach.before); i <= last; ++i) {
    const TrackedFace* there = i == middle ? &tracked : recent[i].face_of(tracked.track);
    if (there == nullptr) continue;
    if (i == middle) shot.reference = static_cast<int>(shot.takes.size());
    const Point to = centre_of(there->face.box);
    shot.takes.push_back(
        recent[i].take({crop.x + static_cast<int>(to.x - from.x),
                        crop.y + static_cast<int>(to.y - from.y), crop.width, crop.height}));
  }
  return shot;
}

}  // namespace

void shots_of_tracks(Clip& clip, ShotOptions options, const Workers& workers,
                     const ShotListener& listener) {
  const Reach reach(options.length);
  // By then a frame has been judged, and all that go with it have been read.
  const int delay = std::max(reach.after, BestViews::kReach);
  const Workers silent = workers.reporting_to({});
  Follower follower(options.min_score);
  TrackLog log;
  Recent recent;
  std::map<int, Shot> best;
  const auto cut_best_at = [&](int middle) {
    for (const TrackedFace& tracked : recent[middle].faces) {
      if (log.best_frame(tracked.track) == recent[middle].frame->number)
        best.insert_or_assign(tracked.track, shot_of(tracked, recent, middle, reach));
    }
  };
  const auto release = [&](const auto& has_ended) {
    for (auto entry = best.begin(); entry != best.end();) {
      const auto current = entry++;
      if (!has_ended(current->first)) continue;
      auto ended = best.extract(current);
      Shot& shot = ended.mapped();
      shot.track = log.json_of_track(ended.key());
      if (!shot.track.is_null() && !is_empty(shot.area)) listener(std::move(shot));
    }
  };

  while (std::optional<Frame> frame = clip.next()) {
    workers.report("frames", clip.fraction_read());
    std::vector<TrackedFace> faces = follower.advance(frame->image, frame->seconds, silent);
    log.add(faces, *frame);
    recent.push_back({std::make_shared<Frame>(std::move(*frame)), std::move(faces)});
    if (std::ssize(recent) > reach.before + 1 + delay) recent.pop_front();
    if (std::ssize(recent) > delay) cut_best_at(static_cast<int>(recent.size()) - 1 - delay);
    release([&](int track) {
      const auto shows = [&](const FrameWithFaces& other) {
        return std::ranges::contains(other.faces, track, &TrackedFace::track);
      };
      return !follower.remembers(track) && std::ranges::none_of(recent, shows);
    });
  }
  log.finish();
  const int count = static_cast<int>(recent.size());
  for (int middle = std::max(0, count - delay); middle < count; ++middle) cut_best_at(middle);
  release([](int) { return true; });
}

void shots_at_frame(Clip& clip, std::optional<int> frame, const std::vector<Box>& boxes,
                    ShotOptions options, const Workers& workers, const ShotListener& listener) {
  const Reach reach(options.length);
  if (frame) clip.skip_to(*frame - reach.before);
  std::vector<FrameWithFaces> frames;
  int last = -1;
  while (std::optional<Frame> next = clip.next()) {
    last = next->number;
    if (!frame) frame = last;
    if (last >= *frame - reach.before)
      frames.push_back({std::make_shared<Frame>(std::move(*next))});
    workers.report("frames", static_cast<double>(frames.size()) / options.length);
    if (last - reach.after >= *frame) break;
  }
  if (last < frame.value_or(0)) {
    report_damage(clip.damage());
    fail(ErrorCode::bad_picture, "it has no frame {}; its last is {}", frame.value_or(0), last);
  }
  const int position = *frame - frames[0].frame->number;
  if (position < 0) {
    fail(ErrorCode::bad_picture, "frame {} comes before --start, which is at frame {}", *frame,
         frames[0].frame->number);
  }

  const Image& reference = frames[position].frame->image;
  const Rect all = whole(reference.size());
  for (const Face& face : boxes.empty()
                              ? find_faces(reference, workers, {.min_score = options.min_score})
                              : faces_in_boxes(boxes, reference.size())) {
    const Rect area = boxes.empty() ? crop_area(face, reference.size()) : enclose(face.box);
    if (intersect(area, all) != area) {
      fail(ErrorCode::bad_picture, "the box {},{},{},{} reaches outside the {}x{} frame", area.x,
           area.y, area.width, area.height, all.width, all.height);
    }
    Shot shot{.face = face, .scene = frames[position].frame, .area = area, .reference = position};
    const Rect crop = intersect(grow(area, std::max(area.width, area.height)), all);
    for (const FrameWithFaces& one : frames) shot.takes.push_back(one.take(crop));
    listener(std::move(shot));
  }
}

}  // namespace facesr
