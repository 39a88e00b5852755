#include "face/face_network.hpp"

#include "face/boxes.hpp"
#include "face/face_design.hpp"

namespace facesr {
namespace {

namespace design = face_design;

/// The sweep's score for a candidate, at the usual least score for a face.
constexpr float kCandidateScore = 0.25F;
/// The first level on which faces of 40 pixels are swept.
constexpr int kLevelOfLargeFaces = 2;
/// A candidate that the judge scores under this gets no second opinion.
constexpr float kHopelessScore = 0.05F;
/// The parts of a score's logit, as set on held-out photos. The two networks err differently, and
/// the sweep's focal loss keeps its logits small.
constexpr float kWeightOfJudge = 0.7F;
constexpr float kWeightOfSweep = 1.05F;
/// Half of what the judge was trained on were faces, but fewer of the candidates in a photo are.
constexpr float kCaution = -0.8F;
/// Doubt about a face that is larger than the judge sees it cannot be put down to too few pixels.
constexpr float kCautionForSize = -0.5F;

float logit_of(float score) {
  constexpr float kRounding = 1e-6F;
  return std::log((score + kRounding) / (1 - score + kRounding));
}

Point between(Point a, Point b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2}; }

}  // namespace

FaceNetwork::FaceNetwork(const ModelFile& model) : runtime_(design::graphs(), model) {}

std::vector<float> FaceNetwork::zooms(const Pyramid& pyramid, FaceSizes sizes) const {
  std::vector<float> zooms;
  const int first =
      sizes == FaceSizes::all ? 0 : std::min(kLevelOfLargeFaces, pyramid.levels() - 1);
  for (int level = first; level < pyramid.levels(); ++level)
    zooms.push_back(std::ldexp(1.F, -level));
  return zooms;
}

std::vector<Face> FaceNetwork::candidates(const cv::Mat& window, float min_score) const {
  const Size size{window.cols, window.rows};
  const float least = kCandidateScore * std::sqrt(std::min(1.F, min_score / kUsualMinScore));
  std::vector<Face> peaks;
  runtime_.run(
      design::kSweep, size,
      [&](NetRuntime::Maps inputs) { design::write_input(window, inputs[0]); },
      [&](NetRuntime::Maps outputs) { peaks = design::peaks_in(outputs[0], size, least); });
  return peaks;
}

Face FaceNetwork::judge(const Pyramid& pyramid, const Box& box, bool mirrored) const {
  constexpr Size kCloseUp{design::kCloseUpSide, design::kCloseUpSide};
  const cv::Matx23f frame = design::frame_of_candidate(box, mirrored);
  const cv::Mat view = pyramid.view(design::close_up_of(frame), kCloseUp);
  Face face;
  runtime_.run(
      design::kJudge, kCloseUp,
      [&](NetRuntime::Maps inputs) { design::write_input(view, inputs[0]); },
      [&](NetRuntime::Maps outputs) { face = design::decode(outputs[0], frame); });
  return face;
}

Face FaceNetwork::look_closer(const Pyramid& pyramid, const Face& candidate) const {
  const Face first = judge(pyramid, candidate.box, false);
  if (first.score < kHopelessScore) return first;
  // In a mirror, and better centred, it errs differently.
  const Face second = judge(pyramid, first.box, true);
  Face face{box_around(between(centre_of(first.box), centre_of(second.box)),
                       (first.box.width + second.box.width) / 2,
                       (first.box.height + second.box.height) / 2)};
  const float shrinking = std::max(1.F, design::size_of_face(face.box) / design::kCloseUpUnit);
  const float logit = kWeightOfJudge * (logit_of(first.score) + logit_of(second.score)) / 2 +
                      kWeightOfSweep * logit_of(candidate.score) + kCaution +
                      kCautionForSize * std::log(shrinking);
  face.score = 1 / (1 + std::exp(-logit));
  std::ranges::transform(*first.landmarks, *second.landmarks, face.landmarks.emplace().begin(),
                         between);
  return face;
}

}  // namespace facesr
