#include "jobs/track_log.hpp"

#include "face/boxes.hpp"

namespace facesr {
namespace {

/// A face that is detected only once is a slip, unless it scores this much.
constexpr float kScoreBeyondDoubt = 0.85F;

}  // namespace

void TrackLog::add(std::span<const TrackedFace> faces, const Frame& frame) {
  const Moment now{frame.number, frame.seconds};
  last_frame_ = frame.number;
  for (const TrackedFace& tracked : faces) {
    if (tracked.track >= std::ssize(tracks_)) tracks_.resize(tracked.track + 1, {now});
    Summary& summary = tracks_[tracked.track];
    summary.last = now;
    summary.views.add(frame.number, frame.image, tracked);
    open_.insert(tracked.track);
    if (tracked.detected && (++summary.detections > 1 || tracked.face.score >= kScoreBeyondDoubt))
      summary.confirmed = true;
  }
  for (const int track : open_) tracks_[track].views.judge_through(now.frame - BestViews::kReach);
  std::erase_if(open_, [&](int track) {
    return tracks_[track].last.frame <= now.frame - 2 * BestViews::kReach;
  });
}

void TrackLog::finish() {
  for (const int track : open_) {
    Summary& summary = tracks_[track];
    summary.views.judge_through(last_frame_);
    // The detector had no chance to confirm it.
    if (summary.last.frame == last_frame_) summary.confirmed = true;
  }
}

std::optional<int> TrackLog::best_frame(int track) const {
  const auto& best = tracks_[track].views.best();
  return best.empty() ? std::nullopt : std::optional(best[0].frame);
}

Json TrackLog::json_of_track(int track) {
  const Summary& summary = tracks_[track];
  if (!summary.confirmed) return {};
  // An earlier track that is still unconfirmed has ended too, since it was detected only once.
  while (std::ssize(numbers_) <= track)
    numbers_.push_back(numbers_.back() + (tracks_[numbers_.size() - 1].confirmed ? 1 : 0));

  const auto& best = summary.views.best();
  Json json{{"track", numbers_[track]}, {"frame", best[0].frame}};
  json.update(json_of(relative_to({-part_.x, -part_.y, 0, 0}, best[0].face)));
  json["next_best"] = Json::array();
  for (std::size_t i = 1; i < best.size(); ++i) json["next_best"].push_back(best[i].frame);
  json["frames"] = {summary.first.frame, summary.last.frame};
  json["seconds"] = {rounded(summary.first.seconds, 3), rounded(summary.last.seconds, 3)};
  return json;
}

Json TrackLog::json_of_tracks(const std::function<void(int, Json&)>& extend) {
  Json list = Json::array();
  for (int track = 0; track < std::ssize(tracks_); ++track) {
    Json json = json_of_track(track);
    if (json.is_null()) continue;
    if (extend) extend(track, json);
    list.push_back(std::move(json));
  }
  return list;
}

}  // namespace facesr
