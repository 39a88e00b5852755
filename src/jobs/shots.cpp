#include "jobs/shots.hpp"

#include <deque>

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "image/resample.hpp"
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
  Frame frame;
  std::vector<TrackedFace> faces = {};

  const TrackedFace* face_of(int track) const {
    const auto found = std::ranges::find(faces, track, &TrackedFace::track);
    return found != faces.end() && found->presence > 0.5F ? &*found : nullptr;
  }

  /// `crop` is slid back inside the frame if need be.
  Shot::Take take(Rect crop) const {
    crop.x = std::clamp(crop.x, 0, frame.image.width() - crop.width);
    crop.y = std::clamp(crop.y, 0, frame.image.height() - crop.height);
    return {frame.number, frame.seconds, crop, Image(frame.image.view().crop(crop))};
  }
};

/// Large, sharp, frontal and surely a face.
float merit_of(const Face& face, const ImageView& frame) {
  const Rect area = intersect(enclose(face.box), whole(frame.size()));
  if (is_empty(area)) return 0;
  const Plane pixels = luma(read_colour(frame.crop(area)));
  const float sharpness =
      std::sqrt((pixels - gaussian_blur(pixels, face.box.width / 16)).square().mean());
  return std::sqrt(area_of(as_box(area)) * (sharpness + 1)) * std::pow(face.score, 4.F) /
         (1 + std::min(turn_of(landmarks_of(face)), 2.F));
}

class BestShots {
 public:
  /// Considers the faces of `recent[middle]` as references.
  void consider(const std::deque<FrameWithFaces>& recent, int middle, Reach reach) {
    const FrameWithFaces& reference = recent[middle];
    const int first = std::max(0, middle - reach.before);
    const int last = std::min<int>(std::ssize(recent) - 1, middle + reach.after);
    for (const TrackedFace& tracked : reference.faces) {
      const Size size = reference.frame.image.size();
      const Rect area = crop_area(tracked.face, size);
      if (is_empty(area)) continue;
      const auto company = std::count_if(
          recent.begin() + first, recent.begin() + last + 1,
          [&](const FrameWithFaces& other) { return other.face_of(tracked.track) != nullptr; });
      const float merit = tracked.presence * merit_of(tracked.face, reference.frame.image) *
                          std::sqrt(static_cast<float>(company + 1));
      if (const auto known = best_.find(tracked.track);
          known != best_.end() && known->second.first >= merit)
        continue;

      Shot shot{json_of(tracked.face), area};
      const Rect crop = intersect(grow(area, kTrackedRoom), whole(size));
      const Point from = centre_of(tracked.face.box);
      for (int i = first; i <= last; ++i) {
        const TrackedFace* there = i == middle ? &tracked : recent[i].face_of(tracked.track);
        if (there == nullptr) continue;
        if (i == middle) shot.reference = static_cast<int>(shot.takes.size());
        const Point to = centre_of(there->face.box);
        shot.takes.push_back(
            recent[i].take({crop.x + static_cast<int>(to.x - from.x),
                            crop.y + static_cast<int>(to.y - from.y), crop.width, crop.height}));
      }
      best_.insert_or_assign(tracked.track, std::pair(merit, std::move(shot)));
    }
  }

  /// Hands over the shot of each track for which `has_ended` holds.
  template <class Predicate>
  void release(const TrackLog& log, const Predicate& has_ended, const ShotListener& listener) {
    for (auto entry = best_.begin(); entry != best_.end();) {
      const int track = entry->first;
      if (!has_ended(track)) {
        ++entry;
        continue;
      }
      Shot shot = std::move(entry->second.second);
      entry = best_.erase(entry);
      if (!log.is_confirmed(track)) continue;
      const Json at_reference = std::exchange(shot.face, log.json_of_track(track));
      shot.face.update(at_reference);
      listener(std::move(shot));
    }
  }

 private:
  std::map<int, std::pair<float, Shot>> best_;
};

}  // namespace

void shots_of_tracks(Clip& clip, ShotOptions options, const Workers& workers,
                     const ShotListener& listener) {
  const int length = options.length;
  const Reach reach(length);
  const Workers silent = workers.reporting_to({});
  Tracker tracker(options.min_score);
  TrackLog log;
  BestShots best;
  std::deque<FrameWithFaces> recent;
  while (std::optional<Frame> frame = clip.next()) {
    workers.report("frames", clip.fraction_read());
    std::vector<TrackedFace> faces = tracker.advance(frame->image, frame->seconds, silent);
    log.add(faces, *frame);
    recent.push_back({std::move(*frame), std::move(faces)});
    if (std::ssize(recent) > length) recent.pop_front();
    if (const int middle = static_cast<int>(recent.size()) - 1 - reach.after; middle >= 0)
      best.consider(recent, middle, reach);
    const auto has_ended = [&](int track) {
      const auto shows = [&](const FrameWithFaces& other) {
        return std::ranges::count(other.faces, track, &TrackedFace::track) > 0;
      };
      return !tracker.remembers(track) && std::ranges::none_of(recent, shows);
    };
    best.release(log, has_ended, listener);
  }
  const int count = static_cast<int>(recent.size());
  for (int middle = std::max(0, count - reach.after); middle < count; ++middle)
    best.consider(recent, middle, reach);
  best.release(
      log, [](int) { return true; }, listener);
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
    if (last >= *frame - reach.before) frames.push_back({std::move(*next)});
    workers.report("frames", static_cast<double>(frames.size()) / options.length);
    if (last - reach.after >= *frame) break;
  }
  if (last < frame.value_or(0)) {
    report_damage(clip.damage());
    fail(ErrorCode::bad_picture, "it has no frame {}; its last is {}", frame.value_or(0), last);
  }
  const int position = *frame - frames[0].frame.number;
  if (position < 0) {
    fail(ErrorCode::bad_picture, "frame {} comes before --start, which is at frame {}", *frame,
         frames[0].frame.number);
  }

  const Image& reference = frames[position].frame.image;
  const Rect all = whole(reference.size());
  for (const Face& face : boxes.empty()
                              ? find_faces(reference, workers, {.min_score = options.min_score})
                              : faces_in_boxes(boxes, reference.size())) {
    const Rect area = boxes.empty() ? crop_area(face, reference.size()) : enclose(face.box);
    if (intersect(area, all) != area) {
      fail(ErrorCode::bad_picture, "the box {},{},{},{} reaches outside the {}x{} frame", area.x,
           area.y, area.width, area.height, all.width, all.height);
    }
    Shot shot{json_of(face), area, {}, position};
    const Rect crop = intersect(grow(area, std::max(area.width, area.height)), all);
    for (const FrameWithFaces& one : frames) shot.takes.push_back(one.take(crop));
    listener(std::move(shot));
  }
}

}  // namespace facesr
