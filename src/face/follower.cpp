#include "face/follower.hpp"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "face/look.hpp"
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
/// A face that turns or is half covered scores this much. That carries a track on, but starts none.
constexpr float kDoubtfulScore = 0.4F;
/// In seconds: how long a lost face is taken to keep its course, and the weight of its old speed.
constexpr double kLongestCoast = 1.5;
constexpr float kVelocityMemory = 0.3F;
/// A face's look is matched within this reach of where it was.
constexpr int kSearchReach = 16;
constexpr float kLeastLikeness = 0.55F;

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

bool Follower::is_cut(const ImageView& frame) {
  // Every few pixels are enough to tell one scene from another.
  const int step = std::max(1, std::min(frame.width(), frame.height()) / 96);
  const Strides strides = frame.strides();
  const ImageView sparse(frame.data(), frame.size() / step, frame.channels(), frame.depth(),
                         {strides.row * step, strides.pixel * step, strides.channel});
  Plane thumbnail(12, 16);
  cv::resize(as_mat(luma(read_colour(sparse))), as_mat(thumbnail), {16, 12}, 0, 0, cv::INTER_AREA);
  const Plane previous = std::exchange(thumbnail_, thumbnail);
  if (std::exchange(size_, frame.size()) != frame.size()) return true;
  const float change = (thumbnail - previous).abs().mean();
  const bool cut = change > 16 + 3 * usual_change_;
  if (!cut) usual_change_ += (change - usual_change_) / 4;
  return cut;
}

void Follower::Track::follow(const ImageView& frame) {
  Face& face = now.face;
  cv::Mat1f likeness;
  cv::matchTemplate(as_mat(look_at(frame, face.box, kSearchReach)), as_mat(look), likeness,
                    cv::TM_CCOEFF_NORMED);
  double best = 0;
  cv::Point at;
  cv::minMaxLoc(likeness(cv::Rect(1, 1, likeness.cols - 2, likeness.rows - 2)), nullptr, &best,
                nullptr, &at);
  in_sight = best >= kLeastLikeness;
  if (!in_sight) return;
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

float Follower::Track::distance_to(const Box& box, double seconds) const {
  const Box& own = now.face.box;
  const auto ahead = static_cast<float>(std::min(seconds - last_seen, kLongestCoast));
  const Point heading{last_place.x + ahead * velocity.x, last_place.y + ahead * velocity.y};
  return std::min(distance_in_widths(own, box),
                  distance_in_widths(box_around(heading, own.width, own.height), box));
}

void Follower::Track::take(const Face& face, const ImageView& frame, double seconds) {
  const Box before = now.face.box;
  const Box& after = face.box;
  lag = in_sight
            ? Box{lag.x + before.x - after.x, lag.y + before.y - after.y,
                  lag.width + before.width - after.width, lag.height + before.height - after.height}
            : Box{};
  // Over a short time, the detector's jitter would pass for speed.
  const Point place = centre_of(after);
  const auto elapsed = static_cast<float>(std::max(0.0, seconds - last_seen));
  const auto blend = [&](float speed, float moved) {
    return (kVelocityMemory * speed + moved) / (kVelocityMemory + elapsed);
  };
  velocity = {blend(velocity.x, place.x - last_place.x), blend(velocity.y, place.y - last_place.y)};
  now.face = face;
  look = look_at(frame, after, 0);
  last_place = place;
  last_seen = seconds;
  in_sight = true;
}

void Follower::match(const std::vector<Face>& found, const ImageView& frame, double seconds,
                     bool new_shot) {
  // Sure faces first, and of those the closest pairs. The longer the detector has missed a face,
  // the further it may have gone; a doubtful one must be where it was expected.
  std::vector<std::tuple<bool, float, int, int>> pairs;
  for (int t = 0; t < std::ssize(tracks_); ++t) {
    const Track& track = tracks_[t];
    const bool missed = !track.in_sight || track.last_seen != last_detection_;
    const double unseen = missed ? std::min(seconds - track.last_seen, kLongestCoast) : 0;
    for (int f = 0; f < std::ssize(found); ++f) {
      const bool doubtful = found[f].score < min_score_;
      const float distance = track.distance_to(found[f].box, seconds);
      if (distance < 1 + (doubtful ? 0 : unseen)) pairs.emplace_back(doubtful, distance, t, f);
    }
  }
  std::ranges::sort(pairs);
  std::vector<int> owners(found.size(), -1);
  std::vector<bool> taken(tracks_.size());
  for (const auto& [doubtful, distance, t, f] : pairs) {
    if (owners[f] >= 0 || taken[t]) continue;
    owners[f] = t;
    taken[t] = true;
  }
  for (std::size_t f = 0; f < found.size(); ++f) {
    const bool sure = found[f].score >= min_score_;
    if (owners[f] < 0 && !sure) continue;
    Track& track =
        owners[f] >= 0
            ? tracks_[owners[f]]
            : tracks_.emplace_back(Track{.now = {next_track_++, found[f], new_shot ? 1.F : 0.F},
                                         .last_place = centre_of(found[f].box),
                                         .last_seen = seconds});
    track.take(found[f], frame, seconds);
    track.now.detected = sure;
    if (sure) track.last_sure = seconds;
  }
}

std::vector<TrackedFace> Follower::advance(const ImageView& frame, double seconds,
                                           const Workers& workers) {
  const bool new_shot = is_cut(frame);
  std::erase_if(tracks_, [&](const Track& track) {
    return new_shot || std::abs(seconds - track.last_sure) > kRememberedSeconds;
  });
  bool slipped = false;
  for (Track& track : tracks_) {
    const bool was_in_sight = track.in_sight;
    track.now.detected = false;
    track.follow(frame);
    slipped = slipped || (was_in_sight && !track.in_sight);
  }
  if (new_shot || slipped || std::abs(seconds - last_detection_) >= kDetectionSeconds) {
    const float least = tracks_.empty() ? min_score_ : std::min(min_score_, kDoubtfulScore);
    match(find_faces(frame, workers, {.min_score = least}), frame, seconds, new_shot);
    last_detection_ = seconds;
  }

  std::vector<TrackedFace> faces;
  for (Track& track : tracks_) {
    const bool shown = track.in_sight && seconds - track.last_seen <= kShownSeconds;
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
