#include "trainer/detection_task.hpp"

#include <fmt/core.h>

#include "face/boxes.hpp"
#include "face/face_network.hpp"
#include "image/opencv.hpp"
#include "trainer/device.hpp"

namespace facesr {
namespace {

namespace design = face_design;
using design::size_of_face;
using torch::Tensor;

/// On average; at least half of them are faces, if there are enough.
constexpr int kJudgedInACollage = 5;
constexpr int kMostFacesFromACollage = 4;
constexpr int kRememberedCollages = 24'000;
constexpr int kHeldOutEvery = 20;
/// What scores this much, and is no face, is remembered.
constexpr float kMistakenScore = 0.2F;
/// The sweep may or may not answer for a face up to this many times beyond its sizes.
constexpr float kSizeSlack = 1.5F;

std::vector<const LabelledPicture*> pictures_where(std::span<const LabelledPicture> pictures,
                                                   bool held_out) {
  std::vector<const LabelledPicture*> chosen;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    if ((i % kHeldOutEvery == kHeldOutEvery - 1) == held_out) chosen.push_back(&pictures[i]);
  }
  return chosen;
}

bool is_sure(const Face& face) {
  return face.score >= LabelledPicture::kSureScore &&
         size_of_face(face.box) >= design::kSmallestSwept;
}

}  // namespace

/// What a network should give, and how much each value counts. The logit's target is 0 or 1.
class DetectionTargets {
 public:
  explicit DetectionTargets(at::IntArrayRef shape)
      : values_(staging(shape).zero_()), weights_(staging(shape).zero_()) {}

  float& weight_of_logit(std::int64_t cell) {
    return weights_.data_ptr<float>()[cell * design::kOutputChannels];
  }

  /// The values before `end` count.
  void set_face(std::int64_t cell, const Face& face, const cv::Matx23f& frame, int end,
                float weight) {
    const std::int64_t first = cell * design::kOutputChannels;
    auto wanted = design::encode(face, frame);
    wanted[design::kLogit] = 1;
    std::ranges::copy(wanted, values_.data_ptr<float>() + first);
    std::fill_n(weights_.data_ptr<float>() + first, end, weight);
  }

  /// With `focus`, what is easy counts less, as in Lin et al.'s focal loss.
  Tensor loss(const Tensor& output, bool focus) const {
    constexpr double kPlacingWeight = 1.5;
    const Tensor values = sent(values_), weights = sent(weights_);
    const auto logits = [](const Tensor& all) { return all.select(-1, design::kLogit); };
    const auto places = [](const Tensor& all) { return all.slice(-1, design::kCentre); };
    const Tensor wrong_way = (logits(output) + design::kPriorLogit) * (1 - 2 * logits(values));
    Tensor surprise = torch::softplus(wrong_way);
    if (focus) surprise = surprise * wrong_way.sigmoid();
    return (surprise * logits(weights)).sum() +
           kPlacingWeight * ((places(output) - places(values)).abs() * places(weights)).sum();
  }

 private:
  Tensor values_;
  Tensor weights_;
};

namespace {

void set_sweep_targets(const Collage& collage, std::int64_t first_cell, DetectionTargets& targets) {
  constexpr int kCells = Collage::kSide / design::kSweepStride;
  for (int cell = 0; cell < kCells * kCells; ++cell) targets.weight_of_logit(first_cell + cell) = 1;
  const auto each_cell_in = [&](const Box& box, const auto& visit) {
    const Rect cells = intersect(enclose(transformed({box}, 1.F / design::kSweepStride, {}).box),
                                 {0, 0, kCells, kCells});
    for (int row = cells.y; row < cells.y + cells.height; ++row) {
      for (int column = cells.x; column < cells.x + cells.width; ++column)
        visit(first_cell + std::int64_t{row} * kCells + column, design::frame_of_cell(column, row));
    }
  };
  for (const Face& face : collage.faces) {
    const float size = size_of_face(face.box);
    if (size * kSizeSlack < design::kSmallestSwept || size > kSizeSlack * design::kLargestSwept)
      continue;
    each_cell_in(expand(face.box, 0.6F),
                 [&](std::int64_t cell, const auto&) { targets.weight_of_logit(cell) = 0; });
  }
  for (const Face& face : collage.faces) {
    if (!is_sure(face) || size_of_face(face.box) > design::kLargestSwept) continue;
    // The one to four cells nearest its centre.
    constexpr float kCore = 0.7F * design::kSweepStride;
    each_cell_in(box_around(centre_of(face.box), kCore, kCore),
                 [&](std::int64_t cell, const cv::Matx23f& frame) {
                   targets.set_face(cell, face, frame, design::kLandmarks, 1);
                 });
  }
}

/// A close-up for the judge.
struct Case {
  int collage;
  Face candidate;
  /// Null if it is no face.
  const Face* face = nullptr;
};

Box jittered(const Box& box, Random& random) {
  const float size = size_of_face(box);
  const Point centre = centre_of(box);
  return expand(
      box_around({centre.x + random.normal(0.07F * size), centre.y + random.normal(0.07F * size)},
                 box.width, box.height),
      std::exp(random.normal(0.11F)));
}

/// Some of the faces, and the likeliest of what the sweep found that is none.
std::vector<Case> choose_cases(std::span<const Collage> collages, const Tensor& swept,
                               Random& random) {
  constexpr float kFaintestPeak = 0.03F;
  std::vector<Case> faces, others;
  for (int i = 0; i < std::ssize(collages); ++i) {
    const std::vector<Face>& known = collages[i].faces;
    const std::vector<Face> peaks = design::peaks_in(
        swept[i].data_ptr<float>(), {Collage::kSide, Collage::kSide}, kFaintestPeak);
    for (const Face& peak : peaks) {
      const auto touches = [&](const Face& face) { return overlap(face.box, peak.box) > 0.12F; };
      if (std::ranges::none_of(known, touches)) others.push_back({i, peak});
    }
    // A crowd must not drown the few faces of a real photo.
    int taken = 0;
    for (const int index : random.permutation(known.size())) {
      const Face& face = known[index];
      if (!is_sure(face) || size_of_face(face.box) > Collage::kSide / 2.F ||
          ++taken > kMostFacesFromACollage)
        continue;
      const auto finds = [&](const Face& peak) { return overlap(face.box, peak.box) > 0.35F; };
      const auto found = std::ranges::find_if(peaks, finds);
      const bool as_found = found != peaks.end() && random.chance(0.5F);
      faces.push_back({i, as_found ? *found : Face{jittered(face.box, random)}, &face});
    }
  }
  std::ranges::stable_sort(others, std::greater(),
                           [](const Case& one) { return one.candidate.score; });
  const std::size_t wanted = kJudgedInACollage * collages.size();
  others.resize(std::min(others.size(), wanted / 2));
  for (const int index : random.permutation(faces.size())) {
    if (others.size() < wanted) others.push_back(faces[index]);
  }
  return others;
}

Tensor blank_inputs(std::int64_t count, int side) {
  return staging({count, side / 2, side / 2, design::kInputChannels}).zero_();
}

float* input_at(const Tensor& inputs, int index) {
  return inputs.data_ptr<float>() + index * inputs.stride(0);
}

}  // namespace

struct DetectionTask::Scenes {
  /// The number of the first collage, counted through the whole run.
  std::int64_t first;
  DetectionTargets targets;
  std::vector<Collage> collages = {};
  std::vector<Pyramid> pyramids = {};
  Tensor inputs = {};
};

DetectionTask::DetectionTask(std::span<const LabelledPicture> pictures, const Settings& settings)
    : graphs_(design::graphs()),
      held_out_(pictures_where(pictures, true)),
      source_(pictures_where(pictures, false)),
      parts_(parts_in_a_step(settings)),
      collages_in_a_part_(std::max(1, settings.integer("batch") / parts_)),
      mistakes_(kRememberedCollages) {}

std::vector<Spot> DetectionTask::recall_mistakes(std::int64_t number, Random& random) const {
  constexpr int kRecalledCollages = 36;
  const int in_a_step = parts_ * collages_in_a_part_;
  const std::int64_t earlier = number / parts_ * in_a_step;
  const std::int64_t kept = std::min<std::int64_t>(earlier, kRememberedCollages - in_a_step);
  std::vector<Spot> spots;
  const std::lock_guard lock(mutex_);
  for (int i = 0; kept > 0 && i < kRecalledCollages; ++i) {
    const std::vector<Spot>& some =
        mistakes_[(earlier - 1 - random.below(kept)) % kRememberedCollages];
    spots.append_range(some);
  }
  return spots;
}

Exercise DetectionTask::draw(std::int64_t number, Random& random) const {
  constexpr std::int64_t kCells = Collage::kSide / design::kSweepStride;
  const int count = collages_in_a_part_;
  const auto scenes = std::make_shared<Scenes>(
      Scenes{number * count, DetectionTargets({count, kCells, kCells, design::kOutputChannels})});
  const Tensor inputs = blank_inputs(count, Collage::kSide);
  scenes->collages.reserve(count);
  for (int i = 0; i < count; ++i) {
    const Collage& collage =
        scenes->collages.emplace_back(source_.draw(recall_mistakes(number, random), random));
    scenes->pyramids.emplace_back(collage.pixels);
    design::write_input(as_mat(collage.pixels), input_at(inputs, i));
    set_sweep_targets(collage, i * kCells * kCells, scenes->targets);
  }
  scenes->inputs = sent(inputs);
  return [this, scenes](const TorchNetwork& network, double /*progress*/, Random& chance) {
    return loss(network, *scenes, chance);
  };
}

Tensor DetectionTask::loss(const TorchNetwork& network, const Scenes& scenes,
                           Random& random) const {
  const Tensor swept = network.run(graphs_[design::kSweep], {&scenes.inputs, 1})[0];
  const std::vector<Case> cases =
      choose_cases(scenes.collages, swept.detach().cpu().contiguous(), random);
  // Blanks fill up the rest, since a GPU must plan anew for each size.
  const std::int64_t places = kJudgedInACollage * std::ssize(scenes.collages);
  const Tensor close_ups = blank_inputs(places, design::kCloseUpSide);
  DetectionTargets of_judge({places, 1, 1, design::kOutputChannels});
  for (int i = 0; i < std::ssize(cases); ++i) {
    const auto& [collage, candidate, face] = cases[i];
    const cv::Matx23f frame = design::frame_of_candidate(candidate.box, random.chance(0.5F));
    design::write_input(scenes.pyramids[collage].view(design::close_up_of(frame),
                                                      {design::kCloseUpSide, design::kCloseUpSide}),
                        input_at(close_ups, i));
    // Fourteen lengths must not outweigh the one verdict.
    if (face != nullptr) of_judge.set_face(i, *face, frame, design::kLandmarks + 10, 0.25F);
    of_judge.weight_of_logit(i) = 1;
  }
  const Tensor judged = network.run(graphs_[design::kJudge], std::array{sent(close_ups)})[0];
  const Tensor scores =
      (judged.detach().cpu().flatten(1).select(1, design::kLogit) + design::kPriorLogit).sigmoid();

  const auto mistakes_in = [&](int collage) -> std::vector<Spot>& {
    return mistakes_[(scenes.first + collage) % kRememberedCollages];
  };
  std::unique_lock lock(mutex_);
  for (int i = 0; i < collages_in_a_part_; ++i) mistakes_in(i).clear();
  for (int i = 0; i < std::ssize(cases); ++i) {
    const auto& [collage, candidate, face] = cases[i];
    const float score = std::max(scores.data_ptr<float>()[i], candidate.score / 2);
    if (face != nullptr || score < kMistakenScore) continue;
    if (const std::optional<Spot> spot = scenes.collages[collage].origin_of(candidate.box))
      mistakes_in(collage).push_back(*spot);
  }
  lock.unlock();
  // The two share no parameter, and the optimiser ignores scale, so their sum needs no balance.
  return scenes.targets.loss(swept, true) + of_judge.loss(judged, false);
}

std::string DetectionTask::validate(const TorchNetwork& network, const Workers& workers) const {
  ModelFile model({.method = "detector"});
  network.store(model, Precision::single);
  const FaceNetwork scanner(model);
  std::atomic<int> sure = 0, found = 0, mistaken = 0;
  workers.for_each(held_out_.size(), [&](int i) {
    const LabelledPicture& photo = *held_out_[i];
    if (!photo.is_photo) return;
    const std::vector<Face> faces = find_faces(photo.picture, Workers(), {.scanner = &scanner});
    const auto is_among = [](const Face& face, const std::vector<Face>& others) {
      return std::ranges::any_of(
          others, [&](const Face& other) { return overlap(face.box, other.box) > 0.3F; });
    };
    for (const Face& face : photo.faces) {
      sure += is_sure(face) ? 1 : 0;
      found += is_sure(face) && is_among(face, faces) ? 1 : 0;
    }
    for (const Face& face : faces) mistaken += is_among(face, photo.faces) ? 0 : 1;
  });
  return fmt::format("{} of {} held-out faces found, and {} false", found.load(), sure.load(),
                     mistaken.load());
}

}  // namespace facesr
