#include "face/tracker.hpp"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "face/placement.hpp"
#include "image/opencv.hpp"

namespace facesr {
namespace {

/// The detector runs this often, and sooner when a face slips from sight.
constexpr double kDetectionSeconds = 0.4;
/// A track that the detector stops confirming is shown for the first of these, and may be taken up
/// again for the second.
constexpr double kShownSeconds = 1;
constexpr double kRememberedSeconds = 3;
constexpr float kFadeStep = 0.25F;
/// A face is matched at this width, within this reach of where it was.
constexpr int kLookSide = 24;
constexpr int kSearchReach = 16;
constexpr float kLeastLikeness = 0.55F;

/// The luma around the box's centre, with the box `kLookSide` wide, and `margin` more to each side.
Plane look_at(const ImageView& frame, const Box& box, int margin) {
  const int side = kLookSide + 2 * margin;
  const float zoom = kLookSide / box.width;
  const Box seen =
      box_around(centre_of(box), static_cast<float>(side) / zoom, static_cast<float>(side) / zoom);
  const Rect area = intersect(grow(enclose(seen), 2), whole(frame.size()));
  if (is_empty(area)) return Plane::Zero(side, side);
  const Similarity to_look{zoom, zoom * std::complex(static_cast<float>(area.x) - seen.x,
                                                     static_cast<float>(area.y) - seen.y)};
  return warp(luma(read_colour(frame.crop(area))), to_look, {side, side});
}

/// Where the parabola through three samples peaks, from the middle one.
float peak_offset(float before, float at, float after) {
  return (before - after) / std::min(2 * (before - 2 * at + after), -1e-6F);
}

float distance_in_widths(const Box& a, const Box& b) {
  const Point p = centre_of(a), q = centre_of(b);
  const float widths = std::hypot(p.x - q.x, p.y - q.y) / std::max(a.width, b.width);
  return widths + std::abs(std::log(a.width / b.width));
}

}  // namespace

bool Tracker::is_cut(const ImageView& frame) {
  // Every few pixels are enough to tell one scene from another.
  const int step = std::max(1, std::min(frame.width(), frame.height()) / 96);
  const Strides strides = frame.strides();
  const ImageView sparse(frame.data(), frame.size() / step, frame.channels(), frame.depth(),
                         {strides.row * step, strides.pixel * step, strides.channel});
  Plane thumbnail(12, 16);
  cv::resize(as_mat(luma(read_colour(sparse))), as_mat(thumbnail), {16, 12}, 0, 0, cv::INTER_AREA);
  const Plane previous = std::exchange(thumbnail_, thumbnail);
  if (previous.size() == 0) return true;
  const float change = (thumbnail - previous).abs().mean();
  const bool cut = change > 16 + 3 * usual_change_;
  if (!cut) usual_change_ += (change - usual_change_) / 4;
  return cut;
}

void Tracker::follow(Track& track, const ImageView& frame) {
  Face& face = track.now.face;
  cv::Mat1f likeness;
  cv::matchTemplate(as_mat(look_at(frame, face.box, kSearchReach)), as_mat(track.look), likeness,
                    cv::TM_CCOEFF_NORMED);
  double best = 0;
  cv::Point at;
  cv::minMaxLoc(likeness(cv::Rect(1, 1, likeness.cols - 2, likeness.rows - 2)), nullptr, &best,
                nullptr, &at);
  track.in_sight = best >= kLeastLikeness;
  if (!track.in_sight) return;
  const int x = at.x + 1, y = at.y + 1;
  // A face that has not moved must not drift, or its mask would shimmer.
  if (x == kSearchReach && y == kSearchReach && best > 0.98) return;
  const float unit = face.box.width / kLookSide;
  const float dx = static_cast<float>(x - kSearchReach) +
                   peak_offset(likeness(y, x - 1), likeness(y, x), likeness(y, x + 1));
  const float dy = static_cast<float>(y - kSearchReach) +
                   peak_offset(likeness(y - 1, x), likeness(y, x), likeness(y + 1, x));
  face = transformed(face, 1, {dx * unit, dy * unit});
}

void Tracker::match(const std::vector<Face>& found, const ImageView& frame, double seconds,
                    bool new_shot) {
  // The closest pairs first. The longer a face has been out of sight, the further it may have gone.
  std::vector<std::tuple<float, int, int>> pairs;
  for (int t = 0; t < std::ssize(tracks_); ++t) {
    const double unseen =
        tracks_[t].in_sight ? 0 : std::min(seconds - tracks_[t].last_detected, 1.0);
    for (int f = 0; f < std::ssize(found); ++f) {
      const float distance = distance_in_widths(tracks_[t].now.face.box, found[f].box);
      if (distance < 1 + unseen) pairs.emplace_back(distance, t, f);
    }
  }
  std::ranges::sort(pairs);
  std::vector<Track*> owners(found.size());
  tracks_.reserve(tracks_.size() + found.size());
  for (const auto& [distance, t, f] : pairs) {
    if (owners[f] != nullptr || std::exchange(tracks_[t].now.detected, true)) continue;
    owners[f] = &tracks_[t];
  }
  for (std::size_t f = 0; f < found.size(); ++f) {
    Track& track = owners[f] != nullptr
                       ? *owners[f]
                       : tracks_.emplace_back(
                             Track{{next_track_++, found[f], new_shot ? 1.F : 0.F, true}, {}});
    const Box before = track.now.face.box;
    const Box& after = found[f].box;
    track.lag = track.in_sight
                    ? Box{track.lag.x + before.x - after.x, track.lag.y + before.y - after.y,
                          track.lag.width + before.width - after.width,
                          track.lag.height + before.height - after.height}
                    : Box{};
    track.now.face = found[f];
    track.look = look_at(frame, after, 0);
    track.last_detected = seconds;
    track.in_sight = true;
  }
}

std::vector<TrackedFace> Tracker::advance(const ImageView& frame, double seconds,
                                          const Workers& workers) {
  const bool new_shot = is_cut(frame);
  std::erase_if(tracks_, [&](const Track& track) {
    return new_shot || seconds - track.last_detected > kRememberedSeconds;
  });
  bool slipped = false;
  for (Track& track : tracks_) {
    const bool was_in_sight = track.in_sight;
    track.now.detected = false;
    follow(track, frame);
    slipped = slipped || (was_in_sight && !track.in_sight);
  }
  if (new_shot || slipped || std::abs(seconds - last_detection_) >= kDetectionSeconds) {
    match(find_faces(frame, workers, {.min_score = min_score_}), frame, seconds, new_shot);
    last_detection_ = seconds;
  }

  std::vector<TrackedFace> faces;
  for (Track& track : tracks_) {
    const bool shown = track.in_sight && seconds - track.last_detected <= kShownSeconds;
    track.now.presence =
        std::clamp(track.now.presence + (shown ? kFadeStep : -kFadeStep), 0.F, 1.F);
    Box& lag = track.lag;
    lag = {0.7F * lag.x, 0.7F * lag.y, 0.7F * lag.width, 0.7F * lag.height};
    if (track.now.presence == 0) continue;
    Box& box = faces.emplace_back(track.now).face.box;
    box = {box.x + lag.x, box.y + lag.y, std::max(1.F, box.width + lag.width),
           std::max(1.F, box.height + lag.height)};
  }
  return faces;
}

}  // namespace facesr
