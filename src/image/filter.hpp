#pragma once

#include <vector>

#include "image/plane.hpp"

namespace facesr {

/// How a filter reads past the end of a line. `trim` drops those taps and scales up the others.
enum class Edge { mirror, replicate, zero, trim };

/// A banded linear map from one line of samples to another.
class Filter {
 public:
  explicit Filter(int inputs) : inputs_(inputs) {}

  /// Adds an output: the sum of `weights` over the inputs from `first` on.
  void add_output(int first, const std::vector<float>& weights, Edge edge = Edge::mirror);

  int inputs() const { return inputs_; }
  int outputs() const { return static_cast<int>(bands_.size()); }

  /// Filters each column of a plane of `inputs()` rows.
  Plane down_columns(const Plane& plane) const;
  /// The filter that equals `before` followed by this one.
  Filter after(const Filter& before) const;
  Filter transposed() const;
  /// The filter that gives only `count` outputs, from `first` on.
  Filter part(int first, int count) const;

 private:
  struct Band {
    int first;
    int count;
    int offset;  // Into weights_.
  };

  int inputs_;
  std::vector<Band> bands_;
  std::vector<float> weights_;
};

/// One filter along each axis.
struct SeparableFilter {
  Filter across;
  Filter down;

  Plane operator()(const Plane& plane) const;
  Planes operator()(const Planes& planes) const { return map_planes(planes, *this); }

  SeparableFilter after(const SeparableFilter& before) const {
    return {across.after(before.across), down.after(before.down)};
  }
  SeparableFilter transposed() const { return {across.transposed(), down.transposed()}; }
  /// The filter that gives only `area` of this one's result.
  SeparableFilter part(Rect area) const {
    return {across.part(area.x, area.width), down.part(area.y, area.height)};
  }
};

}  // namespace facesr
