#include "base/embedded.hpp"
#include "face/boxes.hpp"
#include "face/scanner.hpp"
#include "face/yunet.hpp"

namespace facesr {

namespace {

constexpr float kCandidateScore = 0.45F;
constexpr float kCertainScore = 0.85F;
/// Most heads are upright, and four tries give chance more room.
constexpr float kTurnPenalty = 0.05F;
/// The second look shows a face this tall in a square of this side.
constexpr float kCloseUpFace = 56;
constexpr int kCloseUpSide = 96;

ImageView view_of(const cv::Mat& pixels) {
  return {pixels.data, {pixels.cols, pixels.rows}, pixels.channels()};
}

/// A face in a close-up that was turned a quarter clockwise, as it lay before the turn.
Face turned_back(Face face) {
  const auto back = [](Point point) { return Point{point.y, kCloseUpSide - point.x}; };
  face.box = box_around(back(centre_of(face.box)), face.box.height, face.box.width);
  if (face.landmarks) std::ranges::transform(*face.landmarks, face.landmarks->begin(), back);
  return face;
}

class YuNetScanner final : public Scanner {
 public:
  std::vector<float> zooms(const Pyramid& pyramid, FaceSizes sizes) const override {
    std::vector<float> zooms;
    const int shorter = std::min(pyramid.size().width, pyramid.size().height);
    if (sizes == FaceSizes::all || shorter < kCloseUpSide) zooms.push_back(2);
    for (int level = 1; (shorter >> (level - 1)) >= kCloseUpSide; ++level)
      zooms.push_back(std::ldexp(1.F, -level));
    return zooms;
  }

  std::vector<Face> candidates(const cv::Mat& window, float min_score) const override {
    return drop_duplicates(network_.scan(
        view_of(window), kCandidateScore * std::min(1.F, min_score / kUsualMinScore)));
  }

  /// It expects upright heads, so a doubtful one is also tried on its sides and upside down.
  Face look_closer(const Pyramid& pyramid, const Face& candidate) const override {
    const float step = std::max(candidate.box.width, candidate.box.height) / kCloseUpFace;
    const Box area = box_around(centre_of(candidate.box), kCloseUpSide * step, kCloseUpSide * step);
    cv::Mat view = pyramid.view({step, 0, area.x, 0, step, area.y}, {kCloseUpSide, kCloseUpSide});
    Face best{.box = candidate.box, .score = 0};
    for (int turns = 0; turns < 4 && best.score < kCertainScore; ++turns) {
      if (turns > 0) cv::rotate(view.clone(), view, cv::ROTATE_90_CLOCKWISE);
      for (Face face : network_.scan(view_of(view), kCandidateScore / 2)) {
        for (int turn = 0; turn < turns; ++turn) face = turned_back(face);
        face = transformed(face, step, {area.x, area.y});
        if (turns > 0) face.score -= kTurnPenalty;
        if (face.score > best.score && overlap(face.box, candidate.box) > 0.3F) best = face;
      }
    }
    if (best.landmarks) best.score = (best.score + candidate.score) / 2;
    return best;
  }

 private:
  YuNet network_{embedded_file("yunet")};
};

}  // namespace

std::string_view detector_name() { return "yunet-2023mar"; }

const Scanner& built_in_scanner() {
  static const YuNetScanner scanner;
  return scanner;
}

}  // namespace facesr
