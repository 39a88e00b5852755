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
/// A second opinion never lifts a candidate from under this to a score that may be asked for.
constexpr float kHopelessScore = 0.05F;
/// The two networks err differently, so both have a say.
constexpr float kWeightOfSweep = 0.5F;
/// Half of what the judge was trained on were faces. Fewer of the candidates in a photo are: with
/// this, five in six of the boxes in held-out photos are right.
constexpr float kCaution = -1.4F;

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
  const float logit = (logit_of(first.score) + logit_of(second.score)) / 2 +
                      kWeightOfSweep * logit_of(candidate.score) + kCaution;
  face.score = 1 / (1 + std::exp(-logit));
  std::ranges::transform(*first.landmarks, *second.landmarks, face.landmarks.emplace().begin(),
                         between);
  return face;
}

}  // namespace facesr
