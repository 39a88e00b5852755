#include "image/filter.hpp"

#include "base/simd.hpp"
#include "image/opencv.hpp"

namespace facesr {
namespace {

/// Where an index outside the line reads from, or -1 for nowhere.
int fold(int index, int length, Edge edge) {
  if (index >= 0 && index < length) return index;
  if (edge == Edge::zero || edge == Edge::trim) return -1;
  if (edge == Edge::replicate) return std::clamp(index, 0, length - 1);
  const int phase = (index % (2 * length) + 2 * length) % (2 * length);
  return phase < length ? phase : 2 * length - 1 - phase;
}

Plane transpose(const Plane& plane) {
  Plane result(plane.cols(), plane.rows());
  cv::transpose(as_mat(plane), as_mat(result));
  return result;
}

}  // namespace

void Filter::add_output(int first, const std::vector<float>& weights, Edge edge) {
  const int count = static_cast<int>(weights.size());
  const int offset = static_cast<int>(weights_.size());
  if (first >= 0 && first + count <= inputs_) {
    bands_.push_back({first, count, offset});
    weights_.append_range(weights);
    return;
  }
  int low = inputs_ - 1;
  int high = 0;
  float kept = 0;
  for (int i = 0; i < count; ++i) {
    if (const int input = fold(first + i, inputs_, edge); input >= 0) {
      kept += weights[i];
      low = std::min(low, input);
      high = std::max(high, input);
    }
  }
  bands_.push_back({low, std::max(0, high - low + 1), offset});
  weights_.resize(offset + bands_.back().count);
  for (int i = 0; i < count; ++i) {
    if (const int input = fold(first + i, inputs_, edge); input >= 0) {
      weights_[offset + input - low] += edge == Edge::trim ? weights[i] / kept : weights[i];
    }
  }
}

Plane Filter::down_columns(const Plane& plane) const {
  Plane result(outputs(), plane.cols());
  for (int y = 0; y < outputs(); ++y) {
    const Band& band = bands_[y];
    simd::weighted_sum(weights_.data() + band.offset, band.count, &plane(band.first, 0),
                       width_of(plane), &result(y, 0));
  }
  return result;
}

Filter Filter::after(const Filter& before) const {
  Filter result(before.inputs_);
  std::vector<float> weights;
  for (const Band& outer : bands_) {
    int low = before.inputs_ - 1;
    int end = 0;
    for (int i = outer.first; i < outer.first + outer.count; ++i) {
      low = std::min(low, before.bands_[i].first);
      end = std::max(end, before.bands_[i].first + before.bands_[i].count);
    }
    weights.assign(std::max(0, end - low), 0);
    for (int i = 0; i < outer.count; ++i) {
      const Band& inner = before.bands_[outer.first + i];
      for (int k = 0; k < inner.count; ++k) {
        weights[inner.first + k - low] +=
            weights_[outer.offset + i] * before.weights_[inner.offset + k];
      }
    }
    result.add_output(low, weights);
  }
  return result;
}

Filter Filter::transposed() const {
  std::vector<int> firsts(inputs_, 0);
  std::vector<std::vector<float>> columns(inputs_);
  for (int output = 0; output < outputs(); ++output) {
    const Band& band = bands_[output];
    for (int k = 0; k < band.count; ++k) {
      const int input = band.first + k;
      if (columns[input].empty()) firsts[input] = output;
      columns[input].resize(output - firsts[input] + 1);
      columns[input].back() = weights_[band.offset + k];
    }
  }
  Filter result(outputs());
  for (int input = 0; input < inputs_; ++input) result.add_output(firsts[input], columns[input]);
  return result;
}

Filter Filter::part(int first, int count) const {
  Filter result = *this;
  result.bands_.assign(bands_.begin() + first, bands_.begin() + first + count);
  return result;
}

Plane SeparableFilter::operator()(const Plane& plane) const {
  // Only columns vectorise well, so rows are filtered transposed, where the plane is smallest.
  const auto along_rows = [this](const Plane& rows) {
    return transpose(across.down_columns(transpose(rows)));
  };
  return down.outputs() > down.inputs() ? down.down_columns(along_rows(plane))
                                        : along_rows(down.down_columns(plane));
}

}  // namespace facesr
