#include "net/restorer.hpp"

#include <fmt/core.h>

#include <ranges>

#include "image/resample.hpp"

namespace facesr {
namespace {

/// A stage above the core. Each has four times the pixels of the last, so they must be thin.
/// Their blocks are gated, since much of their work is to keep or drop what the picture holds.
struct FineStage {
  int channels;
  int blocks_on_the_way_up;
  /// Beyond this, the result would be a face larger than any that there is to learn from.
  int largest_scale;
};
constexpr std::array<FineStage, 3> kFineStages{{{32, 2, 4}, {16, 1, 4}, {16, 1, 2}}};

}  // namespace

class Restorer::Builder {
 public:
  Builder(const Restorer& design, int level, int scale, bool side_exits)
      : design_(design),
        settings_(design.settings_),
        scale_(scale),
        side_exits_(side_exits),
        route_{level} {}

  Route build() && {
    const int channels = settings_.integer("channels");
    const int blocks = settings_.integer("blocks");
    if (design_.fuses_) graph().input(evidence_channels(route_.level));
    const int picture = graph().input(3);
    if (route_.level > 0) {
      const int features = fine_stage(route_.level, picture);
      // The larger scales build on the restored picture, which has far more examples to learn from.
      for (const int scale : design_.scales(route_.level)) {
        if (scale == 1 || wants(scale))
          exit(fmt::format("level{}.tail{}", route_.level, scale), features, {scale, scale > 1});
      }
    } else if (design_.layout_ == Layout::scales && scale_ == 1) {
      // Without enlargement a network at half resolution will do, at a quarter of the cost.
      const int trunk = graph().convolve("folded.head", picture, {2 * channels, 2}, 2);
      down_and_up("folded.", trunk, 4 * channels);
      exit("folded.tail", trunk, {1});
    } else {
      const int trunk = graph().convolve("head", picture, {channels, 1});
      add_evidence("", trunk);
      // A small network saves a block on the easier scales.
      const int early = design_.layout_ == Layout::scales ? std::max(1, blocks - 1) : blocks;
      core(trunk, early);
      for (const int scale : design_.scales(0)) {
        const bool folded = design_.layout_ == Layout::scales && scale == 1;
        if (scale < design_.scale_ && wants(scale) && !folded)
          exit(fmt::format("tail{}", scale), trunk, {scale});
      }
      if (scale_ >= design_.scale_) {
        add_blocks("block", trunk, early, blocks, channels, gated());
        exit("tail", trunk, {design_.scale_});
      }
      if (scale_ > design_.scale_)
        exit(fmt::format("tail{}", scale_), trunk, {scale_, design_.scale_}, 1);
    }
    return std::move(route_);
  }

 private:
  Graph& graph() { return route_.graph; }
  bool gated() const { return settings_.choice("activation") == "gate"; }
  bool wants(int scale) const { return scale == scale_ || (side_exits_ && scale < scale_); }

  /// Residual blocks numbered from `first` to before `end`, with `inner` channels inside each.
  void add_blocks(const std::string& name, int map, int first, int end, int inner, bool gates) {
    for (int i = first; i < end; ++i) {
      const int hidden =
          graph().convolve(fmt::format("{}{}.a", name, i), map, {inner, graph().map(map).stride}, 3,
                           gates ? Layer::Write::gate : Layer::Write::rectify);
      graph().add(fmt::format("{}{}.b", name, i), hidden, map);
    }
  }

  void add_evidence(const std::string& prefix, int features) {
    if (design_.fuses_) graph().add(prefix + "evidence", graph().inputs()[0], features);
  }

  int halve(const std::string& name, int map, int channels) {
    return graph().convolve(name, map, {channels, 2 * graph().map(map).stride}, 2);
  }

  /// One block on the trunk, then a detour at a half and perhaps a quarter of its resolution.
  void down_and_up(const std::string& prefix, int trunk, int wide) {
    // These maps are wide enough to spare half of their channels for gates.
    const auto inner = [this](int width) { return gated() ? width / 2 : width; };
    const int blocks = settings_.integer("branch-blocks");
    add_blocks(prefix + "block", trunk, 0, 1, graph().map(trunk).channels, gated());
    const int branch = halve(prefix + "down", trunk, wide);
    add_blocks(prefix + "branch", branch, 0, blocks / 2, inner(wide), gated());
    if (const int deep_blocks = settings_.integer("deep-blocks"); deep_blocks > 0) {
      const int width = settings_.integer("deep-channels");
      const int deep = halve(prefix + "deep.down", branch, width);
      add_blocks(prefix + "deep", deep, 0, deep_blocks, inner(width), gated());
      graph().add(prefix + "deep.up", deep, branch, 1);
    }
    add_blocks(prefix + "branch", branch, blocks / 2, blocks, inner(wide), gated());
    graph().add(prefix + "up", branch, trunk, 1);
  }

  void core(int trunk, int blocks) {
    const int channels = graph().map(trunk).channels;
    down_and_up("", trunk, settings_.integer("widening") * channels);
    add_blocks("block", trunk, 1, blocks, channels, gated());
  }

  /// The features of `picture` at a level, and so of every level below it. Each reads its own copy
  /// of the picture, so that the core sees the same thing however a face reached it.
  int fine_stage(int level, int picture, int finer = -1) {
    const std::string name = level > 0 ? fmt::format("level{}.", level) : "";
    const int channels =
        level > 0 ? kFineStages[level - 1].channels : settings_.integer("channels");
    const int stride = graph().map(picture).stride;
    const int features = graph().convolve(name + "head", picture, {channels, stride});
    if (finer >= 0) graph().add(fmt::format("level{}.down", level + 1), finer, features, 2);
    if (finer < 0) add_evidence(name, features);
    if (level == 0) {
      core(features, settings_.integer("blocks"));
      return features;
    }
    add_blocks(name + "block", features, 0, 1, channels, true);
    graph().add(name + "up", fine_stage(level - 1, graph().input(3, 2 * stride), features),
                features, 1);
    add_blocks(name + "block", features, 1, 1 + kFineStages[level - 1].blocks_on_the_way_up,
               channels, true);
    return features;
  }

  void exit(const std::string& name, int features, Route::Exit exit, int kernel = 3) {
    const int stride = graph().map(features).stride, side = exit.scale * stride;
    graph().output(graph().convolve(name, features, {3 * side * side, stride}, kernel));
    route_.exits.push_back(exit);
  }

  const Restorer& design_;
  const Settings& settings_;
  int scale_;
  bool side_exits_;
  Route route_;
};

std::vector<Graph> graphs_of(const std::vector<Route>& routes) {
  return routes | std::views::transform(&Route::graph) | std::ranges::to<std::vector>();
}

Restorer::Restorer(const Settings& settings, int scale, bool fuses)
    : settings_(settings),
      layout_(settings.choice("layout") == "pyramid"  ? Layout::pyramid
              : settings.choice("layout") == "scales" ? Layout::scales
                                                      : Layout::single),
      scale_(scale),
      fuses_(fuses) {}

std::pair<int, float> Restorer::level_for(float face_width) const {
  for (int level = 0; level < top_level(); ++level) {
    if (const float share = handed_over(face_width, kCoreFace << level); share < 1)
      return {level, share};
  }
  return {top_level(), 0.F};
}

std::vector<int> Restorer::scales(int level) const {
  if (layout_ == Layout::single) return {scale_};
  const int own = level > 0 ? kFineStages[level - 1].largest_scale : scale_;
  std::vector<int> scales;
  for (int scale = 1; scale < std::min(own, 4); scale *= 2) scales.push_back(scale);
  scales.push_back(own);
  if (layout_ == Layout::pyramid && level == 0 && 2 * own <= kMaxScale) scales.push_back(2 * own);
  return scales;
}

int Restorer::scale_for(int level, int wanted) const {
  const std::vector<int> offered = scales(level);
  return *std::lower_bound(offered.begin(), offered.end() - 1, wanted);
}

std::vector<Route> Restorer::routes() const {
  std::vector<Route> routes;
  for (int level = 0; level <= top_level(); ++level) {
    for (const int scale : scales(level)) routes.push_back(route(level, scale));
  }
  return routes;
}

Route Restorer::build(int level, int scale, bool side_exits) const {
  return Builder(*this, level, scale, side_exits).build();
}

}  // namespace facesr
