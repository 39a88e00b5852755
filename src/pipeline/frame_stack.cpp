#include "pipeline/frame_stack.hpp"

#include <complex>
#include <numbers>

#include "image/resample.hpp"
#include "net/fusing_network.hpp"
#include "net/pixels.hpp"

namespace facesr {
namespace {

/// Frames whose pixels differ by less than this, as a root mean square, are one recording.
constexpr float kRepeatedFrame = 0.4F;
/// A frame that agrees over less of the area than this is left out altogether.
constexpr float kLeastAgreement = 0.6F;
/// No camera's noise is this strong, in grey levels; larger differences are in the scene.
constexpr float kWorstNoise = 10;

constexpr float kTurn = 2 * std::numbers::pi_v<float>;

/// A difference in grey levels as a cue. Beyond a few units, it only says that things differ.
Plane as_cue(const Plane& difference) {
  return difference.isFinite().select((difference / 8).max(-4.F).min(4.F), 0);
}

float median_of(std::vector<float> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

float median_of_finite(const Plane& plane) {
  std::vector<float> values;
  std::ranges::copy_if(plane.reshaped<Eigen::RowMajor>(), std::back_inserter(values),
                       [](float value) { return std::isfinite(value); });
  return median_of(std::move(values));
}

}  // namespace

FrameStack::FrameStack(std::vector<ImageView> frames, int reference, Rect window, Rect area,
                       const Workers& workers)
    : pictures_(std::move(frames)),
      lumas_(pictures_.size()),
      reference_(reference),
      window_(window),
      // The rim is often background that moves otherwise.
      area_(grow(area, -std::min(area.width, area.height) / 8)),
      frames_(lumas_.size()),
      layers_(lumas_.size()) {
  workers.for_each(lumas_.size(), [&](int i) { lumas_[i] = luma(read_colour(pictures_[i])); });
  frames_[reference] = {FrameUse::reference, 1};
  layers_[reference].trust = Plane::Ones(window.height, window.width);
  const Registrar registrar(lumas_[reference], area_);
  workers.for_each("registering frames", 2,
                   [&](int side) { register_outward(registrar, 2 * side - 1); });
  mark_duplicates();
  if (helpers().empty()) return;
  const DenseRegistrar dense(lumas_[reference], window, usual_spread());
  workers.for_each(lumas_.size(), [&](int index) {
    if (frames_[index].use != FrameUse::used) return;
    Layer& layer = layers_[index];
    layer.flow = dense.find(lumas_[index], layer.motion, layer.offset);
    compare(index);
  });
  weigh();
  find_common_cues();
}

std::vector<int> FrameStack::helpers() const {
  std::vector<int> used;
  for (int index = 0; index < std::ssize(frames_); ++index) {
    if (frames_[index].use == FrameUse::used) used.push_back(index);
  }
  return used;
}

void FrameStack::compare(int index) {
  Layer& layer = layers_[index];
  const Rect judged = relative_to(window_, area_);
  layer.difference = sample_moved(lumas_[index], layer.motion, window_, layer.flow) -
                     part(lumas_[reference_], window_);
  layer.offset = median_of_finite(part(layer.difference, judged));
  layer.difference -= layer.offset;
  layer.spread = 1.4826F * median_of_finite(part(layer.difference, judged).abs());
}

void FrameStack::register_outward(const Registrar& registrar, int step) {
  const Eigen::Vector2f centre =
      Eigen::Vector2f(2 * area_.x + area_.width, 2 * area_.y + area_.height) / 2;
  Motion guess = Motion::Identity();
  for (int index = reference_ + step; index >= 0 && index < std::ssize(lumas_); index += step) {
    const std::optional<Motion> motion = registrar.find(lumas_[index], guess);
    if (!motion) continue;
    layers_[index].motion = *motion;
    compare(index);
    const Eigen::Vector2f shift = *motion * centre - centre;
    frames_[index] = {FrameUse::used, 0, {shift.x(), shift.y()}};
    if (layers_[index].spread < kWorstNoise) guess = *motion;
  }
}

void FrameStack::mark_duplicates() {
  for (int index = 0; index < std::ssize(lumas_); ++index) {
    if (index == reference_) continue;
    const Plane& nearer = lumas_[index + (index < reference_ ? 1 : -1)];
    const auto repeats = [&](const Plane& other) {
      return (part(lumas_[index], area_) - part(other, area_)).square().mean() <
             kRepeatedFrame * kRepeatedFrame;
    };
    if (repeats(nearer) || repeats(lumas_[reference_])) frames_[index].use = FrameUse::duplicate;
  }
}

float FrameStack::usual_spread() const {
  std::vector<float> spreads;
  for (const int index : helpers()) spreads.push_back(layers_[index].spread);
  // The lower quartile, since most frames may be spoilt.
  std::ranges::sort(spreads);
  return std::clamp(spreads[spreads.size() / 4], 0.5F, kWorstNoise);
}

void FrameStack::weigh() {
  const float usual = usual_spread();
  const Rect judged = relative_to(window_, area_);
  noise_ = usual / std::sqrt(2.F);

  // Aliasing makes honest frames differ at edges, in proportion to the edge.
  const Plane reference = part(lumas_[reference_], window_);
  const Plane edges = gaussian_blur((reference - gaussian_blur(reference, 1)).square(), 1);
  const Plane allowed = 6 * usual * usual + edges / 2;
  for (const int index : helpers()) {
    FusedFrame& frame = frames_[index];
    Layer& layer = layers_[index];
    const Plane reached = layer.difference.isFinite().cast<float>();
    const Plane excess =
        gaussian_blur((reached > 0).select(layer.difference.square(), 0), 1) / allowed;
    layer.trust = reached / (1 + excess.cube());
    frame.weight = part(layer.trust, judged).mean();
    if (frame.weight < kLeastAgreement * part(reached, judged).mean())
      frame = {FrameUse::different, 0, frame.shift};
  }
}

float FrameStack::total_weight() const {
  float total = 0;
  for (const FusedFrame& frame : frames_) total += frame.weight;
  return total;
}

float FrameStack::crowding() const {
  std::complex<float> across = 0, down = 0;
  for (const FusedFrame& frame : frames_) {
    across += std::polar(frame.weight, kTurn * frame.shift.x);
    down += std::polar(frame.weight, kTurn * frame.shift.y);
  }
  return (std::abs(across) + std::abs(down)) / (2 * total_weight());
}

std::vector<Observation> FrameStack::observations(int scale) const {
  // Crowded samples repeat each other's errors, and their small disagreements would be read as
  // steep detail, so each counts for less.
  const float worth = 1 / (1 + 12 * std::pow(crowding(), 3.F));
  const Eigen::Array2f corner(window_.x, window_.y);
  const Eigen::Array2f extent(window_.width, window_.height);
  std::vector<Observation> all;
  for (std::size_t index = 0; index < frames_.size(); ++index) {
    if (frames_[index].weight == 0) continue;
    const Layer& layer = layers_[index];
    const Plane& luma = lumas_[index];
    const Motion to_reference = layer.motion.inverse();
    for (int y = 0; y < height_of(luma); ++y) {
      for (int x = 0; x < width_of(luma); ++x) {
        Eigen::Array2f at = (to_reference * Eigen::Vector2f(x, y)).array() + 0.5F - corner;
        if (!((at >= 0) && (at < extent)).all()) continue;
        const Eigen::Array2i pixel = at.cast<int>();
        const float trust = layer.trust(pixel.y(), pixel.x());
        // The flow is smooth, so it is undone by its own value nearby.
        at -= layer.flow.at(pixel.x(), pixel.y()).array();
        const Eigen::Array2f enlarged = at * scale - 0.5F;
        all.push_back({enlarged.x(), enlarged.y(), luma(y, x) - layer.offset, worth * trust});
      }
    }
  }
  return all;
}

Planes FrameStack::laid(int index) const {
  const Layer& layer = layers_[index];
  Planes values;
  for (const float y : {-0.25F, 0.25F}) {
    for (const float x : {-0.25F, 0.25F}) {
      const Motion nudged = layer.motion * Eigen::Translation2f(x, y);
      values.emplace_back(sample_moved(lumas_[index], nudged, window_, layer.flow) - layer.offset);
    }
  }
  const Planes colour = read_colour(pictures_[index]);
  for (const Plane* primary : {&colour.front(), &colour.back()})
    values.push_back(sample_moved(*primary - lumas_[index], layer.motion, window_, layer.flow));
  return values;
}

void FrameStack::find_common_cues() {
  const Plane reference = part(lumas_[reference_], window_);
  Plane sum = 0 * reference, weights = sum + 1;
  for (const int index : helpers()) {
    sum += layers_[index].trust * as_cue(layers_[index].difference);
    weights += layers_[index].trust;
  }
  using namespace fusion_design;
  common_cues_ = laid(reference_);
  common_cues_.resize(kCues, Plane(0 * reference));
  common_cues_[kConsensus] = sum / weights;
  common_cues_[kReference] = (reference - kMidGrey) / kInputUnit;
  common_cues_[kReferenceDetail] = (reference - gaussian_blur(reference, 1)) / kDetailUnit;
  common_cues_[kNoise] = std::log(noise_) / 2;
}

Flow FrameStack::displacement(int index) const {
  const Layer& layer = layers_[index];
  Flow moved{Plane(window_.height, window_.width), Plane(window_.height, window_.width)};
  for (int y = 0; y < window_.height; ++y) {
    for (int x = 0; x < window_.width; ++x) {
      const Eigen::Vector2f here(window_.x + x, window_.y + y);
      const Eigen::Vector2f step = layer.motion * (here + layer.flow.at(x, y)) - here;
      moved.across(y, x) = step.x();
      moved.down(y, x) = step.y();
    }
  }
  return moved;
}

Plane FrameStack::trust(int index) const {
  const FrameUse use = frames_[index].use;
  if (use == FrameUse::used || use == FrameUse::reference) return layers_[index].trust;
  // A duplicate repeats its neighbour, which need not be the reference.
  const bool same = use == FrameUse::duplicate && std::abs(index - reference_) == 1;
  return Plane::Constant(window_.height, window_.width, same ? 1 : 0);
}

Planes FrameStack::cues(int index) const {
  using namespace fusion_design;
  Planes cues = common_cues_;
  const Planes values = laid(index);
  for (std::size_t i = 0; i < values.size(); ++i) cues[i] = as_cue(values[i] - cues[i]);
  const Flow moved = displacement(index);
  const Plane across = kTurn * moved.across, down = kTurn * moved.down;
  cues[kPhase] = across.sin();
  cues[kPhase + 1] = across.cos();
  cues[kPhase + 2] = down.sin();
  cues[kPhase + 3] = down.cos();
  cues[kTrust] = trust(index).sqrt();
  cues[kNearness] = 1 / static_cast<float>(std::abs(index - reference_));
  return cues;
}

}  // namespace facesr
