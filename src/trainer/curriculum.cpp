#include "trainer/curriculum.hpp"

#include <numbers>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "methods/method.hpp"
#include "trainer/scenery.hpp"

namespace facesr {
namespace {

/// Level, scale, narrowest, widest and share. Above the core, the widths run past both ends of what
/// a level is given, since an aligned crop's face is only guessed at.
constexpr std::array<Lesson, 14> kFaceLessons{{{0, 4, 12, 23, 38},
                                               {0, 4, 5.5F, 12, 2},
                                               {0, 4, 23, 45, 4},
                                               {0, 8, 5.5F, 13, 15},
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

/// A crop of this side at the core is the unit of "batch".
constexpr int kUsualSide = 24;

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

/// The lesson, cut down to the faces that there are; nothing if none is large enough.
std::optional<Lesson> fitted(Lesson lesson, const CropSource& source) {
  lesson.widest = std::min(lesson.widest, source.widest() / lesson.magnification());
  return lesson.widest >= lesson.narrowest ? std::optional(lesson) : std::nullopt;
}

}  // namespace

Curriculum::Curriculum(std::span<const TrainingFace> pictures, const ModelInfo& info,
                       const Restorer& design, Emphasis emphasis)
    : Curriculum(split(pictures), info, design, emphasis) {}

Curriculum::Curriculum(const std::pair<Pictures, Pictures>& split, const ModelInfo& info,
                       const Restorer& design, Emphasis emphasis)
    : design_(design),
      whole_pictures_(find_method(info.method).background.empty()),
      crop_cost_(design.route(0, info.scale).graph.multiply_adds() * kUsualSide * kUsualSide),
      training_(split.first),
      held_out_(split.second) {
  using Lessons = std::span<const Lesson>;
  for (Lesson lesson : design.top_level() > 0 ? Lessons(kFaceLessons) : Lessons(kPictureLessons)) {
    lesson.share *= emphasis(lesson);
    // The tables are for a 4x model.
    const bool own = lesson.level == 0 && lesson.scale == 4;
    lesson.scale = own ? info.scale : design.scale_for(lesson.level, lesson.scale);
    if (const auto possible = fitted(lesson, training_)) lessons_.push_back(*possible);
  }
  if (training_.aligned()) {
    // Aligned crops are what the model will be given, so most of the time goes to them as they are.
    const int level = design.level_for(training_.widest() / static_cast<float>(info.scale)).first;
    Lesson own{.level = level, .scale = design.scale_for(level, info.scale), .share = 300};
    own.narrowest = own.widest = training_.widest() / own.magnification();
    lessons_.push_back(own);
  }
  require(!lessons_.empty(), "the pictures are too small to train a network on");
  float total = 0;
  for (const Lesson& lesson : lessons_) total += lesson.share;
  for (Lesson& lesson : lessons_) lesson.share /= total;
}

Sheet Curriculum::sheet(std::int64_t number, double crops, Random& random) const {
  // Steps of the golden ratio give every few sheets their fair share of each lesson.
  double place = std::fmod(static_cast<double>(number) * std::numbers::phi, 1);
  const Lesson& lesson = *std::find_if(lessons_.begin(), lessons_.end() - 1,
                                       [&](const Lesson& one) { return (place -= one.share) < 0; });
  return sheet_for(lesson, training_, crops, random);
}

std::vector<Sheet> Curriculum::exam() const {
  constexpr int kSheets = 32, kCrops = 16;
  std::vector<Sheet> sheets;
  Random random(0);
  for (const Lesson& lesson : lessons_) {
    const std::optional<Lesson> possible = fitted(lesson, held_out_);
    for (int i = 0; possible && i < std::lround(kSheets * lesson.share); ++i)
      sheets.push_back(sheet_for(*possible, held_out_, kCrops, random));
  }
  return sheets;
}

Sheet Curriculum::sheet_for(const Lesson& lesson, const CropSource& source, double crops,
                            Random& random) const {
  const Graph graph = design_.route(lesson.level, lesson.scale).graph;
  const float width = random.log_uniform(lesson.narrowest, lesson.widest) * lesson.magnification();
  // Most crops hold little more than the face, as most training pictures do. Some hold all that
  // the network can see, so that it does not come to rely on an edge being near.
  const bool roomy = random.chance(0.22F);
  const int usual = (kUsualSide << lesson.level) * graph.map(graph.outputs()[0]).stride;
  const int longest = lesson.level > 1 ? (roomy ? usual : usual * 2 / 3)
                      : roomy          ? 2 * usual
                                       : usual * 4 / 3;
  const int offered = source.side_for(width, roomy) / lesson.scale;
  const int side = std::min(offered, longest) / graph.granule() * graph.granule();
  require(side > 0, "the pictures are too small to train a network on");

  const double cost = graph.multiply_adds() * side * side;
  const auto count =
      std::clamp<long>(std::lround(crops * crop_cost_ / cost), 1, std::lround(5 * crops));
  return {&source, lesson.level, lesson.scale, width, side, static_cast<int>(count)};
}

Planes Curriculum::draw(const Sheet& sheet, Random& random) const {
  const int side = sheet.side * sheet.scale;
  std::optional<Planes> high;
  if (random.chance(whole_pictures_ ? (sheet.scale < 4 ? 0.5F : 0.17F) : 0.06F))
    high = sheet.source->draw_scene(side, random);
  if (!high) high = sheet.source->draw_face(sheet.face_width, side, random);
  vary_light(*high, random);
  if (random.chance(whole_pictures_ ? 0.06F : 0.015F)) add_graphics(*high, sheet.scale, random);
  return std::move(*high);
}

}  // namespace facesr
