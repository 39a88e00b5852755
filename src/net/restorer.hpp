#pragma once

#include <algorithm>
#include <array>

#include "base/settings.hpp"
#include "net/graph.hpp"

namespace facesr {

/// One way through a restoring network: from a picture at some level to results at some scales.
struct Route {
  /// An output holds the detail that a bicubic enlargement lacks, with its channels ordered
  /// (colour, row, column) within each cell.
  struct Exit {
    int scale;
    /// The scale of the earlier exit whose result is so enlarged, or 0 for the picture itself.
    int base = 0;
  };

  int level = 0;
  /// Its inputs are the evidence if it fuses, the picture, and then each halving of the picture.
  Graph graph = {};
  /// One for each of the graph's outputs, by rising scale.
  std::vector<Exit> exits = {};

  int scale() const { return exits.back().scale; }
};

std::vector<Graph> graphs_of(const std::vector<Route>& routes);

/// From 0 to 1, as a face's width passes `limit`: how far one way of treating it has faded into
/// the next, so that nothing jumps when a face grows.
inline constexpr float kHandOver = 1.12F;
inline float handed_over(float face_width, int limit) {
  return std::clamp((face_width / static_cast<float>(limit) - 1) / (kHandOver - 1), 0.F, 1.F);
}

/// The design of `net`, `net-fast` and `natural`, and the last part of fusion.
///
/// A core does most of the work, on a copy of the picture in which a face is small. A picture at
/// level n is 2^n times that size: thin stages carry its features down to the core, and back up to
/// its own grid. Each level has an exit for each scale that it serves.
class Restorer {
 public:
  /// The widest face, in pixels, that the core takes as it is. Each level takes twice the last's.
  static constexpr int kCoreFace = 40;

  /// The options that decide the layers.
  static constexpr std::array<std::string_view, 8> kShapeOptions{
      "layout",   "channels",    "blocks",        "branch-blocks",
      "widening", "deep-blocks", "deep-channels", "activation"};
  /// One that `fuses` is also given features of what other frames show.
  Restorer(const Settings& settings, int scale, bool fuses = false);
  static int evidence_channels(int level) { return level == 0 ? 32 : 16; }

  int top_level() const { return layout_ == Layout::pyramid ? 3 : 0; }
  /// The level for a face of this width, and how far it has been handed over to the next.
  std::pair<int, float> level_for(float face_width) const;
  /// The scales that a level has exits for, rising.
  std::vector<int> scales(int level) const;
  /// The least of them that is at least `wanted`, or else the largest.
  int scale_for(int level, int wanted) const;

  /// The widest face that it takes on the picture's own grid.
  int widest_face() const { return layout_ == Layout::pyramid ? kCoreFace << top_level() : 96; }
  /// How far from a change in the picture it may add detail, in pixels of a level. Compression
  /// leaves blocks of 8 flat.
  int detail_radius(int level) const { return layout_ == Layout::single ? 2 : 4 << level; }

  /// Does only what that exit needs.
  Route route(int level, int scale) const { return build(level, scale, false); }
  /// Also takes every smaller exit that lies on the way, since one truth can teach them all.
  Route route_with_side_exits(int level, int scale) const { return build(level, scale, true); }
  /// Every level's route to every scale.
  std::vector<Route> routes() const;

 private:
  enum class Layout { single, scales, pyramid };
  class Builder;

  Route build(int level, int scale, bool side_exits) const;

  Settings settings_;
  Layout layout_;
  int scale_;
  bool fuses_;
};

}  // namespace facesr
