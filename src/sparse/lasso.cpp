#include "sparse/lasso.hpp"

namespace facesr {

LassoPath::LassoPath(const Matrix& gram, int rank)
    : active_(gram, rank),
      weights_(rank),
      direction_(rank),
      slopes_(gram.cols()),
      may_enter_(gram.cols()),
      urgency_(gram.cols()) {}

void LassoPath::start(const Vector& correlations) {
  active_.clear();
  correlations_ = correlations;
  level_ = correlations.cwiseAbs().maxCoeff();
  may_enter_.setOnes();
  steps_left_ = 20 * static_cast<int>(weights_.size());  // Ties could otherwise cycle.
}

void LassoPath::step_toward(float goal) {
  const int count = active_.size();
  const int atoms = static_cast<int>(slopes_.size());
  for (int i = 0; i < count; ++i) direction_[i] = correlations_[active_.atoms()[i]] > 0 ? 1 : -1;
  active_.solve(direction_);
  active_.correlate(direction_, slopes_);

  // An atom enters when its correlation meets the falling level; urgency is 1 / the distance.
  simd::meeting_rates(correlations_.data(), slopes_.data(), may_enter_.data(), level_, atoms,
                      urgency_.data());
  const int entering = simd::index_of_largest_magnitude(urgency_.data(), atoms);
  const float to_goal = level_ - goal;
  float distance = urgency_[entering] * to_goal > 1 ? 1 / urgency_[entering] : to_goal;

  // An atom leaves when its weight reaches zero.
  int leaving = -1;
  for (int i = 0; i < count; ++i) {
    const bool shrinks = direction_[i] * correlations_[active_.atoms()[i]] < 0;
    if (shrinks && std::abs(weights_[i]) < distance * std::abs(direction_[i])) {
      distance = static_cast<float>(std::abs(weights_[i] / direction_[i]));
      leaving = i;
    }
  }

  weights_.head(count) += distance * direction_.head(count);
  simd::add_scaled(-distance, slopes_.data(), atoms, correlations_.data());
  level_ = distance < to_goal ? level_ - distance : goal;
  if (leaving >= 0) {
    std::shift_left(weights_.begin() + leaving, weights_.begin() + count, 1);
    active_.remove(leaving);
    may_enter_.setOnes();  // What the old set spanned, the smaller one may not.
    for (const int atom : active_.atoms()) may_enter_[atom] = 0;
  } else if (distance < to_goal) {
    may_enter_[entering] = 0;
    if (active_.add(entering)) weights_[count] = 0;
  }
}

Code LassoPath::descend_to(float lambda) {
  while (level_ > lambda / 2 && steps_left_-- > 0) step_toward(lambda / 2);
  Code code;
  code.reserve(active_.size());
  for (int i = 0; i < active_.size(); ++i) {
    code.push_back({active_.atoms()[i], static_cast<float>(weights_[i])});
  }
  return code;
}

std::vector<Code> lasso(const Matrix& gram, const MatrixView& correlations, int rank,
                        float lambda) {
  LassoPath path(gram, rank);
  std::vector<Code> codes;
  for (const auto& row : correlations.rowwise()) {
    path.start(row);
    codes.push_back(path.descend_to(lambda));
  }
  return codes;
}

}  // namespace facesr
