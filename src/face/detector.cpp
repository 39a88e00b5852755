#include "face/detector.hpp"

#include <opencv2/imgproc.hpp>

#include "base/context_pool.hpp"
#include "face/boxes.hpp"
#include "face/scanner.hpp"
#include "image/opencv.hpp"

namespace facesr {
namespace {

constexpr float kCandidateScore = 0.45F;
constexpr float kFaceScore = 0.7F;
constexpr float kCertainScore = 0.85F;
/// Most heads are upright, and four tries give chance more room.
constexpr float kTurnPenalty = 0.05F;
/// In the scanned pixels of a level: a tile's own area, and how far it sees beyond it.
constexpr int kTileSide = 576;
constexpr int kTileMargin = 32;
/// The second look shows a face this tall in a square of this side.
constexpr float kCloseUpFace = 56;
constexpr int kCloseUpSide = 96;

/// The picture at full size, then halved again and again until a face that fills it is small.
class Pyramid {
 public:
  explicit Pyramid(const ImageView& image) {
    const Strides strides = image.strides();
    const bool usable = image.depth() == Depth::uint8 && !image.has_alpha() &&
                        strides.channel == 1 && strides.pixel == image.channels() &&
                        strides.row >= strides.pixel * image.width();
    if (!usable) converted_ = to_eight_bits(image);
    levels_.push_back(as_mat(usable ? image : converted_.view()));
    while (std::min(levels_.back().cols, levels_.back().rows) >= kCloseUpSide) {
      const cv::Mat last = levels_.back();
      cv::resize(last(cv::Rect(0, 0, last.cols & ~1, last.rows & ~1)), levels_.emplace_back(), {},
                 0.5, 0.5, cv::INTER_AREA);
    }
  }

  /// The zooms at which the whole picture is swept.
  std::vector<float> zooms(FaceSizes sizes) const {
    std::vector<float> zooms;
    if (sizes == FaceSizes::all || levels_.size() == 1) zooms.push_back(2);
    for (int level = 1; level < std::ssize(levels_); ++level)
      zooms.push_back(std::ldexp(1.F, -level));
    return zooms;
  }

  /// `area`, whose corners are even, of the picture at one of its `zooms`. Outside it is black.
  cv::Mat window(Rect area, float zoom) const {
    const bool doubled = zoom > 1;
    const cv::Mat& source = levels_[doubled ? 0 : -std::ilogb(zoom)];
    const Rect wanted =
        doubled ? Rect{area.x / 2, area.y / 2, area.width / 2, area.height / 2} : area;
    const Rect read = intersect(wanted, {0, 0, source.cols, source.rows});
    cv::Mat result(wanted.height, wanted.width, source.type(), cv::Scalar::all(0));
    if (!is_empty(read)) source(as_cv(read)).copyTo(result(as_cv(relative_to(wanted, read))));
    if (doubled) cv::resize(result, result, {}, 2, 2, cv::INTER_CUBIC);
    return result;
  }

  /// A picture of `size` that starts at `corner` of the input, zoomed. Outside it is black.
  cv::Mat view(Point corner, float zoom, Size size) const {
    const int level = std::clamp(static_cast<int>(std::floor(0.5F - std::log2(zoom))), 0,
                                 static_cast<int>(levels_.size()) - 1);
    const cv::Mat& source = levels_[level];
    const float unit = std::ldexp(1.F, -level);
    const float step = unit / zoom;
    const Box wanted{corner.x * unit, corner.y * unit, static_cast<float>(size.width) * step,
                     static_cast<float>(size.height) * step};
    const Rect read = intersect(grow(enclose(wanted), 2), {0, 0, source.cols, source.rows});
    cv::Mat result(size.height, size.width, source.type(), cv::Scalar::all(0));
    if (!is_empty(read)) {
      const cv::Matx23f to_source(step, 0, wanted.x - static_cast<float>(read.x) + (step - 1) / 2,
                                  0, step, wanted.y - static_cast<float>(read.y) + (step - 1) / 2);
      cv::warpAffine(source(as_cv(read)), result, to_source, result.size(),
                     (step < 0.75F ? cv::INTER_CUBIC : cv::INTER_LINEAR) | cv::WARP_INVERSE_MAP);
    }

    return result;
  }

 private:
  static Image to_eight_bits(const ImageView& image) {
    Image result(image.size(), image.channels() < 3 ? 1 : 3);
    for (const Rect& tile : split_into_tiles(whole(image.size()), {512, 512})) {
      write_planes(read_colour(image.crop(tile)), whole(size_of(tile)), result, tile.x, tile.y);
    }
    return result;
  }

  Image converted_;
  std::vector<cv::Mat> levels_;
};

/// A scanner for each job, since a change of input size makes one allocate everything anew.
struct Scanners {
  Scanners() { cv::setNumThreads(0); }

  Scanner sweep;
  Scanner close_up;
};

ContextPool<Scanners>& scanners() {
  static ContextPool<Scanners> pool;
  return pool;
}

struct Sweep {
  float zoom;
  Rect tile;    // The part of the zoomed picture whose faces this sweep reports.
  Rect window;  // What it sees.
};

std::vector<Sweep> plan_sweeps(Size size, const std::vector<float>& zooms) {
  std::vector<Sweep> sweeps;
  for (const float zoom : zooms) {
    // A narrow border shows the detector where a face that fills the picture ends.
    const Rect area = grow(enclose(transformed(Face{as_box(whole(size))}, zoom, {}).box), 8);
    for (const Rect& tile : split_into_tiles(area, {kTileSide, kTileSide}, Scanner::kGranule)) {
      Rect window = intersect(grow(tile, kTileMargin), area);
      window.width = round_up(window.width, Scanner::kGranule);
      window.height = round_up(window.height, Scanner::kGranule);
      sweeps.push_back({zoom, tile, window});
    }
  }
  return sweeps;
}

std::vector<Face> run_sweep(const Pyramid& pyramid, const Sweep& sweep) {
  const Point corner{static_cast<float>(sweep.window.x) / sweep.zoom,
                     static_cast<float>(sweep.window.y) / sweep.zoom};
  const cv::Mat view = pyramid.window(sweep.window, sweep.zoom);
  const Box own = as_box(relative_to(sweep.window, grow(sweep.tile, kTileMargin / 4)));
  std::vector<Face> faces;
  for (const Face& face : drop_duplicates(scanners().lend()->sweep.scan(view, kCandidateScore))) {
    if (shared_area(own, box_around(centre_of(face.box), 1, 1)) > 0) {
      faces.push_back(transformed(face, 1 / sweep.zoom, corner));
    }
  }
  return faces;
}

/// A face in a close-up that was turned a quarter clockwise, as it lay before the turn.
Face turned_back(Face face) {
  const auto back = [](Point point) { return Point{point.y, kCloseUpSide - point.x}; };
  face.box = box_around(back(centre_of(face.box)), face.box.height, face.box.width);
  if (face.landmarks) std::ranges::transform(*face.landmarks, face.landmarks->begin(), back);
  return face;
}

/// The candidate as a closer look sees it, or nothing if that finds no face there. The detector
/// expects upright heads, so a doubtful one is also tried on its sides and upside down.
std::vector<Face> look_closer(const Pyramid& pyramid, const Face& candidate) {
  const float zoom = kCloseUpFace / std::max(candidate.box.width, candidate.box.height);
  const Box area = box_around(centre_of(candidate.box), kCloseUpSide / zoom, kCloseUpSide / zoom);
  cv::Mat view = pyramid.view({area.x, area.y}, zoom, {kCloseUpSide, kCloseUpSide});
  Face best{.box = {}, .score = 0};
  for (int turns = 0; turns < 4 && best.score < kCertainScore; ++turns) {
    if (turns > 0) cv::rotate(view.clone(), view, cv::ROTATE_90_CLOCKWISE);
    for (Face face : scanners().lend()->close_up.scan(view, kCandidateScore)) {
      for (int turn = 0; turn < turns; ++turn) face = turned_back(face);
      face = transformed(face, 1 / zoom, {area.x, area.y});
      if (turns > 0) face.score -= kTurnPenalty;
      if (face.score > best.score && overlap(face.box, candidate.box) > 0.3F) best = face;
    }
  }
  best.score = (best.score + candidate.score) / 2;
  return best.score >= kFaceScore ? std::vector{best} : std::vector<Face>();
}

std::vector<Face> merge(const std::vector<std::vector<Face>>& lists) {
  std::vector<Face> faces;
  for (const auto& list : lists) faces.insert(faces.end(), list.begin(), list.end());
  return drop_duplicates(std::move(faces));
}

}  // namespace

std::vector<Face> drop_duplicates(std::vector<Face> faces) {
  std::ranges::stable_sort(faces, std::greater(), &Face::score);
  std::vector<Face> kept;
  for (const Face& face : faces) {
    const auto repeats = [&](const Face& better) {
      const float smaller = std::min(area_of(face.box), area_of(better.box));
      return shared_area(face.box, better.box) > 0.6F * smaller;
    };
    if (std::ranges::none_of(kept, repeats)) kept.push_back(face);
  }
  return kept;
}

std::vector<Face> find_faces(const ImageView& image, const Workers& workers, FaceSizes sizes) {
  const Pyramid pyramid(image);
  const std::vector<Sweep> sweeps = plan_sweeps(image.size(), pyramid.zooms(sizes));
  std::vector<std::vector<Face>> found(sweeps.size());
  workers.for_each("finding faces", sweeps.size(),
                   [&](int i) { found[i] = run_sweep(pyramid, sweeps[i]); });

  const std::vector<Face> candidates = merge(found);
  found.assign(candidates.size(), {});
  workers.for_each(candidates.size(),
                   [&](int i) { found[i] = look_closer(pyramid, candidates[i]); });

  std::vector<Face> faces = merge(found);
  // As they are printed, so that giving the boxes back gives the same result.
  for (auto& [box, score, landmarks, status] : faces) {
    for (float* value : {&box.x, &box.y, &box.width, &box.height})
      *value = static_cast<float>(std::round(100.0 * *value) / 100);
  }
  std::ranges::stable_sort(faces, {}, [](const Face& face) { return centre_of(face.box).x; });
  return faces;
}

std::vector<Face> detect_faces(const ImageView& image, const DetectOptions& options) {
  return find_faces(image, Workers(options.threads, options.progress));
}

std::string_view to_string(FaceStatus status) {
  constexpr std::array<std::string_view, 7> kNames{
      "detected", "enhanced", "interpolated", "too-small", "too-large", "profile", "unchanged"};
  return kNames[static_cast<int>(status)];
}

}  // namespace facesr
