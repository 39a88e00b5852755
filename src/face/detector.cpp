#include "face/detector.hpp"

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/scanner.hpp"

namespace facesr {
namespace {

/// In the scanned pixels of a level: a tile's own area, and how far it sees beyond it.
constexpr int kTileSide = 576;
constexpr int kTileMargin = 32;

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

std::vector<Face> run_sweep(const Scanner& scanner, const Pyramid& pyramid, const Sweep& sweep,
                            float min_score) {
  const Point corner{static_cast<float>(sweep.window.x) / sweep.zoom,
                     static_cast<float>(sweep.window.y) / sweep.zoom};
  const cv::Mat view = pyramid.window(sweep.window, sweep.zoom);
  const Box own = as_box(relative_to(sweep.window, grow(sweep.tile, kTileMargin / 4)));
  std::vector<Face> faces;
  for (const Face& face : scanner.candidates(view, min_score)) {
    if (shared_area(own, box_around(centre_of(face.box), 1, 1)) > 0) {
      faces.push_back(transformed(face, 1 / sweep.zoom, corner));
    }
  }
  return faces;
}

std::vector<Face> joined(const std::vector<std::vector<Face>>& lists) {
  std::vector<Face> faces;
  for (const auto& list : lists) faces.append_range(list);
  return faces;
}

/// Keeps each face that no better one repeats.
template <class Repeats>
std::vector<Face> best_of(std::vector<Face> faces, const Repeats& repeats) {
  std::ranges::stable_sort(faces, std::greater(), &Face::score);
  std::vector<Face> kept;
  for (const Face& face : faces) {
    if (std::ranges::none_of(kept,
                             [&](const Face& better) { return repeats(face.box, better.box); }))
      kept.push_back(face);
  }
  return kept;
}

}  // namespace

void check_min_score(float min_score) {
  // Below this, candidates are past counting.
  constexpr float kLeast = 0.1F;
  require(min_score >= kLeast && min_score <= 1, "the least score is {}, but must be from {} to 1",
          min_score, kLeast);
}

std::vector<Face> drop_duplicates(std::vector<Face> faces) {
  return best_of(std::move(faces), [](const Box& a, const Box& b) {
    return shared_area(a, b) > 0.6F * std::min(area_of(a), area_of(b));
  });
}

std::vector<Face> find_faces(const ImageView& image, const Workers& workers, const Search& search) {
  check_min_score(search.min_score);
  const Scanner& scanner = search.scanner != nullptr ? *search.scanner : built_in_scanner();
  const Pyramid pyramid(image);
  const std::vector<Sweep> sweeps = plan_sweeps(image.size(), scanner.zooms(pyramid, search.sizes));
  std::vector<std::vector<Face>> found(sweeps.size());
  workers.for_each("finding faces", sweeps.size(), [&](int i) {
    found[i] = run_sweep(scanner, pyramid, sweeps[i], search.min_score);
  });

  // One inside another may yet stay: until the second look, an eye can outscore its face.
  const std::vector<Face> candidates =
      best_of(joined(found), [](const Box& a, const Box& b) { return overlap(a, b) > 0.35F; });
  found.assign(candidates.size(), {});
  workers.for_each(candidates.size(), [&](int i) {
    const Face face = scanner.look_closer(pyramid, candidates[i]);
    if (face.score >= search.min_score) found[i] = {face};
  });

  std::vector<Face> faces = drop_duplicates(joined(found));
  // As they are printed, so that giving the boxes back gives the same result.
  for (auto& [box, score, landmarks, status] : faces) {
    for (float* value : {&box.x, &box.y, &box.width, &box.height})
      *value = static_cast<float>(std::round(100.0 * *value) / 100);
  }
  std::ranges::stable_sort(faces, {}, [](const Face& face) { return centre_of(face.box).x; });
  return faces;
}

std::vector<Face> detect_faces(const ImageView& image, const DetectOptions& options) {
  return find_faces(image, Workers(options.threads, options.progress),
                    {.min_score = options.min_score});
}

std::string_view to_string(FaceStatus status) {
  constexpr std::array<std::string_view, 7> kNames{
      "detected", "enhanced", "interpolated", "too-small", "too-large", "profile", "unchanged"};
  return kNames[static_cast<int>(status)];
}

}  // namespace facesr
