#include "face/best_views.hpp"

#include "face/boxes.hpp"
#include "face/look.hpp"
#include "face/placement.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

/// How far tracking may be off, in a look's pixels.
constexpr int kSlack = 1;
/// A neighbour counts for nothing at the first correlation, and wholly from the second.
constexpr float kUnlikeDetail = 0.6F;
constexpr float kAlikeDetail = 0.9F;

struct Recurrence {
  float correlation = 0;
  float covariance = 0;
};

Recurrence recurrence_of(const Plane& detail, const Plane& other) {
  const auto own = part(detail, {kSlack, kSlack, kLookSide, kLookSide});
  const float variance = own.square().mean();
  Recurrence best;
  for (int y = 0; y <= 2 * kSlack; ++y) {
    for (int x = 0; x <= 2 * kSlack; ++x) {
      const auto theirs = part(other, {x, y, kLookSide, kLookSide});
      const float covariance = (own * theirs).mean();
      const float correlation = 2 * covariance / (variance + theirs.square().mean() + 1e-3F);
      if (correlation > best.correlation) best = {correlation, covariance};
    }
  }
  return best;
}

}  // namespace

void BestViews::add(int number, const ImageView& frame, const TrackedFace& tracked) {
  const Face& face = tracked.face;
  const float side = std::sqrt(shared_area(face.box, as_box(whole(frame.size()))));
  const float merit = tracked.presence * side * std::pow(face.score, 4.F) /
                      (1 + std::min(turn_of(landmarks_of(face)), 2.F));
  const Plane look = look_at(frame, face.box, kSlack);
  recent_.push_back({{number, face, merit}, look - gaussian_blur(look, kLookSide / 16.F)});
}

void BestViews::judge_through(int frame) {
  for (; has_unjudged() && recent_[judged_].view.frame <= frame; ++judged_) {
    View view = recent_[judged_].view;
    float company = 1, covariance = 0;
    for (const Sighting& other : recent_) {
      const int apart = std::abs(other.view.frame - view.frame);
      if (apart == 0 || apart > kReach) continue;
      const Recurrence shared = recurrence_of(recent_[judged_].detail, other.detail);
      const float use = std::clamp(
          (shared.correlation - kUnlikeDetail) / (kAlikeDetail - kUnlikeDetail), 0.F, 1.F);
      company += use;
      covariance += use * shared.covariance;
    }
    view.merit *= std::sqrt(company * (std::sqrt(covariance / company) + 1));
    keep_if_good(view);
  }
  for (; judged_ > 0 && recent_.front().view.frame <= frame - kReach; --judged_)
    recent_.pop_front();
}

void BestViews::keep_if_good(const View& view) {
  const auto is_near = [&](const View& other) { return view.frame - other.frame <= kReach; };
  const auto near = std::ranges::find_if(best_, is_near);
  if (near != best_.end() && near->merit >= view.merit) return;
  std::erase_if(best_, is_near);
  best_.insert(std::ranges::upper_bound(best_, view.merit, std::greater(), &View::merit), view);
  if (best_.size() > kKept) best_.pop_back();
}

}  // namespace facesr
