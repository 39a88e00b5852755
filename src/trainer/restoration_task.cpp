#include "trainer/restoration_task.hpp"

#include <fmt/ranges.h>

#include <numbers>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"
#include "methods/method.hpp"
#include "net/pixels.hpp"
#include "trainer/scenery.hpp"

namespace facesr {
namespace {

using Lesson = RestorationTask::Lesson;
using torch::Tensor;

/// Level, scale, narrowest, widest and share. Above the core, the widths run past both ends of what
/// a level is given, since an aligned crop's face is only guessed at.
constexpr std::array<Lesson, 14> kFaceLessons{{{0, 4, 12, 23, 38},
                                               {0, 4, 5.5F, 12, 2},
                                               {0, 4, 23, 45, 4},
                                               {0, 8, 5.5F, 13, 11},
                                               {0, 8, 13, 32, 1.5F},
                                               {0, 2, 20, 45, 6.5F},
                                               {1, 1, 17, 45, 16},
                                               {1, 2, 17, 45, 3.5F},
                                               {1, 4, 17, 45, 2},
                                               {2, 1, 17, 45, 6},
                                               {2, 2, 17, 45, 1.2F},
                                               {2, 4, 17, 27, 0.8F},
                                               {3, 1, 17, 45, 6},
                                               {3, 2, 17, 27, 1}}};
constexpr std::array<Lesson, 5> kPictureLessons{{{0, 4, 12, 23, 58},
                                                 {0, 4, 6, 12, 6},
                                                 {0, 4, 23, 60, 10},
                                                 {0, 2, 20, 90, 14},
                                                 {0, 1, 24, 200, 12}}};

/// A crop of this side at the core is the unit of "batch", and this many of them make a part.
constexpr int kUsualSide = 24;
constexpr int kCropsInAPart = 16;

/// The pictures to train on, and one in twenty to hold out.
auto split(std::span<const TrainingFace> pictures) {
  require(pictures.size() >= 2, "a network needs at least 2 pictures to train on");
  std::multimap<std::string, const TrainingFace*> by_digest;
  for (const TrainingFace& one : pictures) {
    const Image& picture = one.picture;
    by_digest.emplace(sha256({reinterpret_cast<const char*>(picture.data()), picture.byte_count()}),
                      &one);
  }
  const std::size_t held = std::clamp<std::size_t>(pictures.size() / 20, 1, 200);
  std::pair<std::vector<const TrainingFace*>, std::vector<const TrainingFace*>> parts;
  for (const auto& [digest, picture] : by_digest)
    (parts.second.size() < held ? parts.second : parts.first).push_back(picture);
  return parts;
}

/// How many pixels of the truth make one of the core.
float magnification(const Lesson& lesson) {
  return static_cast<float>(lesson.scale << lesson.level);
}

/// The lesson, cut down to the faces that there are; nothing if none is large enough.
std::optional<Lesson> fitted(Lesson lesson, const CropSource& source) {
  lesson.widest = std::min(lesson.widest, source.widest() / magnification(lesson));
  return lesson.widest >= lesson.narrowest ? std::optional(lesson) : std::nullopt;
}

/// Shaped (picture, colour, row, column).
Tensor stacked(const std::vector<Planes>& pictures) {
  const auto [width, height] = size_of(pictures[0][0]);
  Tensor batch = torch::empty({std::ssize(pictures), 3, height, width});
  auto* out = batch.data_ptr<float>();
  for (const Planes& picture : pictures) {
    for (const Plane& plane : picture) out = std::copy_n(plane.data(), plane.size(), out);
  }
  return batch;
}

/// An output's cells, laid out as `stacked` does, in grey levels.
Tensor detail_of(const Tensor& output, std::int64_t side) {
  const auto size = output.sizes();
  return (kDetailUnit * output)
      .view({size[0], size[1], size[2], 3, side, side})
      .permute({0, 3, 1, 4, 2, 5})
      .reshape({size[0], 3, size[1] * side, size[2] * side});
}

/// The mean squared error of each picture in luma, and in the two colour differences.
std::pair<Tensor, Tensor> squared_errors(const Tensor& error) {
  const auto rgb = error.unbind(1);
  const Tensor y =
      (kLumaWeights[0] * rgb[0]).add(rgb[1], kLumaWeights[1]).add(rgb[2], kLumaWeights[2]);
  const auto mean_square = [](const Tensor& plane) { return (plane * plane).mean({1, 2}); };
  return {mean_square(y), 0.32 * mean_square(rgb[2] - y) + 0.51 * mean_square(rgb[0] - y)};
}

}  // namespace

/// A damaged RGB crop, and the truth behind it at each of a route's exits.
struct RestorationTask::Example {
  Planes low;
  std::vector<Planes> truths;
};

struct RestorationTask::Errors {
  Tensor luma;
  Tensor colour;
};

RestorationTask::RestorationTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
                                 const Settings& settings)
    : RestorationTask(split(pictures), info, settings) {}

RestorationTask::RestorationTask(const std::pair<Pictures, Pictures>& split, const ModelInfo& info,
                                 const Settings& settings)
    : design_(settings, info.scale),
      degradation_(info.degradation),
      batch_(settings.integer("batch")),
      whole_pictures_(find_method(info.method).background.empty()),
      crop_cost_(design_.route(0, info.scale).graph.multiply_adds() * kUsualSide * kUsualSide),
      training_(split.first),
      held_out_(split.second) {
  using Lessons = std::span<const Lesson>;
  for (Lesson lesson : design_.top_level() > 0 ? Lessons(kFaceLessons) : Lessons(kPictureLessons)) {
    // The tables are for a 4x model.
    const bool own = lesson.level == 0 && lesson.scale == 4;
    lesson.scale = own ? info.scale : design_.scale_for(lesson.level, lesson.scale);
    if (const auto possible = fitted(lesson, training_)) lessons_.push_back(*possible);
  }
  if (training_.aligned()) {
    // Aligned crops are what the model will be given, so most of the time goes to them as they are.
    const int level = design_.level_for(training_.widest() / static_cast<float>(info.scale)).first;
    Lesson own{.level = level, .scale = design_.scale_for(level, info.scale), .share = 300};
    own.narrowest = own.widest = training_.widest() / magnification(own);
    lessons_.push_back(own);
  }
  require(!lessons_.empty(), "the pictures are too small to train a network on");
}

int RestorationTask::parts() const { return (batch_ + kCropsInAPart - 1) / kCropsInAPart; }

RestorationTask::Example RestorationTask::degrade(Planes high, const Route& route,
                                                  Random& random) const {
  const int scale = route.scale();
  const Size size = size_of(high[0]) / scale;
  const Degradation degradation = draw_degradation(degradation_, size, scale, random);
  Example example{read_planes(to_image(degradation.apply(high, random))), {}};
  example.low.resize(3, Plane(example.low[0]));
  high.resize(3, Plane(high[0]));
  for (const Route::Exit& exit : route.exits) {
    // A clean picture is its own truth, whichever way it was shrunk: what is sharp stays as it is.
    example.truths.push_back(exit.scale == 1 && degradation.clean ? example.low
                             : exit.scale == scale
                                 ? high
                                 : resize(high, size * exit.scale, Kernel::lanczos));
  }
  return example;
}

std::vector<RestorationTask::Example> RestorationTask::draw(const CropSource& source,
                                                            const Lesson& lesson,
                                                            const Route& route, double crops,
                                                            Random& random) const {
  const float width = random.log_uniform(lesson.narrowest, lesson.widest) * magnification(lesson);
  // Most crops hold little more than the face, as most training pictures do. Some hold all that
  // the network can see, so that it does not come to rely on an edge being near.
  const bool roomy = random.chance(0.22F);
  const int granule = route.graph.granule();
  const int usual = (kUsualSide << lesson.level) * route.graph.map(route.graph.outputs()[0]).stride;
  const int longest = lesson.level > 1 ? (roomy ? usual : usual * 2 / 3)
                      : roomy          ? 2 * usual
                                       : usual * 4 / 3;
  const int offered = source.side_for(width, roomy) / lesson.scale;
  const int side = std::min(offered, longest) / granule * granule;
  require(side > 0, "the pictures are too small to train a network on");

  const double cost = route.graph.multiply_adds() * side * side;
  const auto count =
      std::clamp<long>(std::lround(crops * crop_cost_ / cost), 1, std::lround(5 * crops));
  std::vector<Example> examples;
  while (std::ssize(examples) < count) {
    std::optional<Planes> high;
    if (random.chance(whole_pictures_ ? (lesson.scale < 4 ? 0.5F : 0.17F) : 0.06F))
      high = source.draw_scene(side * lesson.scale, random);
    if (!high) high = source.draw_face(width, side * lesson.scale, random);
    vary_light(*high, random);
    if (random.chance(whole_pictures_ ? 0.06F : 0.015F)) add_graphics(*high, lesson.scale, random);
    examples.push_back(degrade(std::move(*high), route, random));
  }
  return examples;
}

std::vector<RestorationTask::Errors> RestorationTask::errors(const TorchNetwork& network,
                                                             const Route& route,
                                                             std::vector<Example> examples) {
  const Graph& graph = route.graph;
  const Size size = size_of(examples[0].low[0]);
  std::vector<Tensor> inputs;
  for (const int map : graph.inputs()) {
    const auto [width, height] = size / graph.map(map).stride;
    inputs.push_back(torch::empty({std::ssize(examples), height, width, 3}));
  }
  // The pictures that an exit may build on, by their scale.
  std::map<int, std::vector<Planes>> bases;
  for (Example& example : examples) {
    std::vector<float*> slots;
    slots.reserve(inputs.size());
    for (const Tensor& input : inputs)
      slots.push_back(input[std::ssize(bases[0])].data_ptr<float>());
    write_inputs(example.low, slots);
    bases[0].push_back(std::move(example.low));
  }

  const std::vector<Tensor> outputs = network.run(graph, inputs);
  std::vector<Errors> errors;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto [scale, base] = route.exits[i];
    const SeparableFilter enlarge = resampler(size_of(bases[base][0][0]), size * scale);
    std::vector<Planes> lacking;
    for (std::size_t n = 0; n < examples.size(); ++n) {
      Planes& planes = lacking.emplace_back(scale == 1 ? bases[base][n] : enlarge(bases[base][n]));
      for (int c = 0; c < 3; ++c) planes[c] = examples[n].truths[i][c] - planes[c];
    }
    const Tensor error = detail_of(outputs[i], scale * graph.map(graph.outputs()[i]).stride) -
                         stacked(lacking).to(network.device());
    const auto [luma, colour] = squared_errors(error);
    errors.push_back({luma, colour});
    if (std::ranges::count(route.exits, scale, &Route::Exit::base) == 0) continue;
    const Tensor values = error.detach().cpu();
    const auto* value = values.data_ptr<float>();
    for (Example& example : examples) {
      for (Plane& plane : bases[scale].emplace_back(std::move(example.truths[i]))) {
        plane += Plane::Map(value, plane.rows(), plane.cols());
        value += plane.size();
      }
    }
  }
  return errors;
}

Tensor RestorationTask::loss(const TorchNetwork& network, std::int64_t part, double progress,
                             Random& random) const {
  // Steps of the golden ratio give every few parts their fair share of each lesson.
  double place = std::fmod(static_cast<double>(part) * std::numbers::phi, 1) *
                 std::accumulate(lessons_.begin(), lessons_.end(), 0.0,
                                 [](double sum, const Lesson& one) { return sum + one.share; });
  const Lesson& lesson = *std::find_if(lessons_.begin(), lessons_.end() - 1,
                                       [&](const Lesson& one) { return (place -= one.share) < 0; });
  const Route route = design_.route_with_side_exits(lesson.level, lesson.scale);
  const std::vector<Errors> exits =
      errors(network, route, draw(training_, lesson, route, 1.0 * batch_ / parts(), random));

  // The logarithm of each crop's error keeps hard crops from drowning easy ones, as in a mean of
  // PSNRs; an error below the floor hardly counts. It starts high, or sharp crops would teach the
  // network to do nothing before it had learned to tell them from soft ones.
  constexpr double kFirstFloor = 40, kLastFloor = 6;
  const double floor = kFirstFloor * std::pow(kLastFloor / kFirstFloor, progress);
  // The eye forgives more in colour than in luma.
  constexpr double kColourWeight = 0.3, kSideExitWeight = 0.15;
  Tensor sum = torch::zeros({}, network.device());
  for (const Errors& exit : exits) {
    const double weight = &exit == &exits.back() ? 1 : kSideExitWeight;
    sum = sum + weight * (exit.luma + kColourWeight * exit.colour + floor).log().mean();
  }
  return sum;
}

std::string RestorationTask::validate(const TorchNetwork& network, const Workers& workers) const {
  constexpr int kDraws = 32;
  float total = 0;
  for (const Lesson& lesson : lessons_) total += lesson.share;
  // For each scale, the sum of the gains and their number.
  std::map<int, std::pair<double, double>> gains;
  std::mutex mutex;
  workers.for_each(lessons_.size(), [&](int index) {
    const at::NoGradGuard no_gradients;
    const std::optional<Lesson> lesson = fitted(lessons_[index], held_out_);
    if (!lesson) return;
    const Route route = design_.route(lesson->level, lesson->scale);
    Random random(0, index);
    for (int i = 0; i < std::lround(kDraws * lesson->share / total); ++i) {
      const std::vector<Example> examples = draw(held_out_, *lesson, route, kCropsInAPart, random);
      const Tensor after = errors(network, route, examples).back().luma.cpu();
      const std::lock_guard lock(mutex);
      for (int n = 0; n < std::ssize(examples); ++n) {
        const Plane error =
            interpolate(luma(examples[n].low), lesson->scale) - luma(examples[n].truths.back());
        // The 1 keeps a picture that needed nothing from counting as an infinite loss.
        gains[lesson->scale].first +=
            10 * std::log10((error.square().mean() + 1) / (after[n].item<double>() + 1));
        ++gains[lesson->scale].second;
      }
    }
  });
  std::vector<std::string> parts;
  parts.reserve(gains.size());
  for (const auto& [scale, gain] : gains)
    parts.push_back(fmt::format("{:+.2f} dB at {}x", gain.first / gain.second, scale));
  return parts.empty() ? "the held-out faces are too small to score"
                       : fmt::format("{} over bicubic on held-out faces", fmt::join(parts, ", "));
}

}  // namespace facesr
