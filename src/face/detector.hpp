#pragma once

#include "base/workers.hpp"
#include "facesr/face.hpp"

namespace facesr {

/// `large` leaves out faces under about 40 pixels wide, and costs a tenth as much.
enum class FaceSizes { all, large };

class Scanner;

struct Search {
  FaceSizes sizes = FaceSizes::all;
  float min_score = kUsualMinScore;
  /// Null for the built-in one.
  const Scanner* scanner = nullptr;
};

void check_min_score(float min_score);

/// Sweeps a pyramid in tiles for candidates, then looks at each again at the detector's best size.
/// The second look decides and places the face, so tiling and picture size hardly affect it.
std::vector<Face> find_faces(const ImageView& image, const Workers& workers,
                             const Search& search = {});

/// Keeps the best-scoring face of each group that overlap or lie inside one another.
std::vector<Face> drop_duplicates(std::vector<Face> faces);

}  // namespace facesr
