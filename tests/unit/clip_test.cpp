#include <set>

#include "face/best_views.hpp"
#include "face/boxes.hpp"
#include "fixtures.hpp"
#include "image/damage.hpp"
#include "pipeline/clip_painter.hpp"
#include "pipeline/frame_changes.hpp"

namespace facesr {
namespace {

constexpr double kFrameSeconds = 0.04;

/// Two faces, above room for something else to move in.
Planes fixed_scene() { return crop_replicating(read_planes(sample("tiny.png")), {0, 0, 148, 168}); }

/// The astronaut's face, some 23 pixels wide, at `x` on a plain wall.
Planes walker_at(int x) {
  return map_planes(read_planes(sample("tiny.png").view().crop({16, 4, 48, 56})),
                    [x](const Plane& face) {
                      Plane wall = Plane::Constant(64, 320, 150);
                      part(wall, {x, 4, 48, 56}) = face;
                      return wall;
                    });
}

std::vector<EnlargedFrame> enlarged_clip(const std::vector<Image>& frames,
                                         const UpscalerOptions& options,
                                         const Request& request = {}) {
  ClipUpscaler clip(Upscaler(options), request);
  std::vector<EnlargedFrame> results;
  for (int i = 0; i < std::ssize(frames); ++i)
    std::ranges::move(clip.push(frames[i], i * kFrameSeconds), std::back_inserter(results));
  std::ranges::move(clip.finish(), std::back_inserter(results));
  return results;
}

}  // namespace

TEST(Tracker, CarriesAWalkerBehindAPillar) {
  Tracker tracker;
  std::set<int> tracks;
  for (int frame = 0; frame < 64; ++frame) {
    const int x = 4 * frame;
    Planes scene = walker_at(x);
    for (Plane& plane : scene) plane.middleCols(130, 60) = 70;
    const std::vector<TrackedFace> faces = tracker(to_image(scene), frame * kFrameSeconds);
    for (const TrackedFace& one : faces) tracks.insert(one.track);
    if (frame != 20 && frame != 63) continue;
    ASSERT_EQ(faces.size(), 1);
    EXPECT_NEAR(centre_of(faces[0].face.box).x, x + 24, 3);
  }
  EXPECT_THAT(tracks, testing::ElementsAre(0));
}

TEST(Tracker, EndsItsTracksWhereTheFramesChangeSize) {
  Tracker tracker;
  const Image frame = to_image(walker_at(10));
  EXPECT_EQ(tracker(frame, 0).at(0).track, 0);
  EXPECT_EQ(tracker(frame, 0.04).at(0).track, 0);
  EXPECT_EQ(tracker(frame.view().crop({0, 0, 316, 64}), 0.08).at(0).track, 1);
  EXPECT_THAT([&] { tracker(frame, NAN); }, fails_with(ErrorCode::invalid_argument, "seconds"));
}

TEST(BestViews, PassesOverLetteringThatTheFaceMovesUnder) {
  Random random(1);
  const Plane lettering = 255 * (random_plane({100, 10}, random) > 128).cast<float>();
  BestViews views;
  for (int frame = 0; frame < 64; ++frame) {
    Planes scene = walker_at(4 * frame);
    for (Plane& plane : scene) part(plane, {0, 24, 100, 10}) = lettering;
    views.add(frame, to_image(scene), {0, {as_box({4 * frame + 12, 16, 23, 28})}, 1, true});
    views.judge_through(frame - BestViews::kReach);
  }
  views.judge_through(64);
  ASSERT_GE(views.best().size(), 2);
  EXPECT_GT(views.best()[0].frame, 25);
  EXPECT_GT(std::abs(views.best()[1].frame - views.best()[0].frame), BestViews::kReach);
}

TEST(Cover, HoldsEveryAreaAndCostsNoMoreThanTheWhole) {
  const Size size{301, 203};
  const auto cost = [](Rect area) { return pixel_count(size_of(grow(area, 10))); };
  Random random(1);
  for (int count = 0; count < 40; ++count) {
    std::vector<Rect> areas;
    Plane left = Plane::Zero(size.height, size.width);
    for (int i = 0; i < count; ++i) {
      areas.push_back({random.below(300) - 5, random.below(200) - 5, 6 + random.below(30), 12});
      part(left, intersect(areas.back(), whole(size))) = 1;
    }
    std::int64_t total = 0;
    for (const Rect& one : cover(areas, size, cost)) {
      ASSERT_EQ(intersect(one, whole(size)), one);
      part(left, one) = 0;
      total += cost(one);
    }
    EXPECT_EQ(left.sum(), 0);
    EXPECT_LE(total, count < 3 ? cost(whole(size)) / 4 : cost(whole(size)));
  }
}

TEST(ClipPainter, ComputesOnlyAroundAChangeAndGivesWhatComputingAllDoes) {
  for (const int scale : {1, 3, 4}) {
    // A model that is given is run on each frame alone.
    const Engine engine({.model = Model::bundled("net"), .scale = scale});
    const Request request{.boxes = {{28, 16, 23, 28}}};
    ClipPainter painter(engine, request);
    Planes scene = fixed_scene();
    // The last touches the face.
    for (const Rect blot : {Rect{}, Rect{}, Rect{100, 150, 9, 9}, Rect{24, 30, 2, 2}}) {
      for (Plane& plane : scene) part(plane, blot) = 255;
      const Image frame = to_image(scene);
      ClipPainter::Work work = painter.plan(frame, 0, Workers());
      if (!work.basis.empty()) {
        ASSERT_EQ(work.stale.size(), is_empty(blot) ? 0 : 1);
      } else {
        ASSERT_TRUE(is_empty(blot));
      }
      painter.enlarge(work, Workers());
      EXPECT_LE(
          largest_difference(painter.assemble(work), engine.run(frame, request, Workers()).image),
          2)
          << scale;
    }
  }
}

TEST(ClipUpscaler, AFaintFigureInNoiseKeepsMovingAndWithinTheBound) {
  Random random(1);
  const Planes scene = fixed_scene();
  std::vector<Image> frames;
  const auto figure = [](int frame) { return Rect{8 + 12 * frame, 110, 12, 40}; };
  for (int i = 0; i < 8; ++i) {
    // The noise and the figure are each one grey level, too faint to count as a change.
    Plane extra = (random_plane(size_of(scene[0]), random) > 128).cast<float>();
    extra.middleRows(104, 48) = 0;
    part(extra, figure(i)) = 1;
    frames.push_back(to_image(map_planes(
        scene, [&](const Plane& p) -> Plane { return (0.9F * p).floor() + 8 + extra; })));
  }
  const UpscalerOptions options{.method = "net-fast"};
  const std::vector<EnlargedFrame> results = enlarged_clip(frames, options, {.list_faces = false});
  for (int i = 2; i < 8; ++i) {
    EXPECT_LE(largest_difference(results[i].image, enlarged(frames[i], options)), 8);
    const Plane change =
        luma(read_planes(results[i].image)) - luma(read_planes(results[i - 1].image));
    EXPECT_NEAR(part(change, figure(i) * 4).mean(), 1, 0.25);
    EXPECT_NEAR(part(change, figure(i - 1) * 4).mean(), -1, 0.25);
  }
}

TEST(SteadyFaces, AStillFaceInNoiseFlickersLessThanBicubic) {
  const Planes scene = read_planes(sample("tiny.png").view().crop({16, 4, 48, 56}));
  Random random(1);
  std::vector<Image> frames;
  for (int i = 0; i < 10; ++i) {
    Planes noisy = scene;
    damage::add_noise(noisy, {.sigma = 3}, random);
    frames.push_back(to_image(noisy));
  }
  const Rect face{12, 12, 23, 28};
  const auto flicker = [&](const char* method) {
    const auto results = enlarged_clip(frames, {.method = method}, {.boxes = {as_box(face)}});
    const auto shown = [&](int i) {
      return luma(read_planes(results[i].image.view().crop(face * 4)));
    };
    float sum = 0;
    for (int i = 5; i < 10; ++i) sum += (shown(i) - shown(i - 1)).square().mean();
    return std::sqrt(sum);
  };
  EXPECT_LT(flicker("net"), 0.6 * flicker("bicubic"));
  EXPECT_LT(flicker("natural"), flicker("bicubic"));
}

TEST(SteadyFaces, NothingOfOneShotShowsInTheNext) {
  const Image tiny = sample("tiny.png");
  std::vector<Image> frames;
  for (const int x : {16, 17, 18, 19, 84}) frames.emplace_back(tiny.view().crop({x, 4, 56, 64}));
  for (const Request& request : {Request{}, Request{.boxes = {{12, 12, 23, 28}}}}) {
    EXPECT_EQ(largest_difference(enlarged_clip(frames, {}, request).back().image,
                                 enlarged(frames.back(), {}, request)),
              0);
  }
}

TEST(SteadyFaces, AFaceThatHasNotChangedStaysAsItWasWhenItsSurroundingsDo) {
  std::vector<Image> frames;
  for (const int x : {9, 10}) frames.push_back(to_image(walker_at(x)));
  Planes noisy = walker_at(10);
  Random random(1);
  damage::add_noise(noisy, {.sigma = 3}, random);
  frames.push_back(to_image(noisy));
  for (Plane& plane : noisy) plane.middleCols(64, 8) = 0;
  frames.push_back(to_image(noisy));
  const Rect face{22, 16, 23, 28};
  const auto results = enlarged_clip(frames, {}, {.boxes = {as_box(face)}});
  EXPECT_EQ(largest_difference(results[2].image.view().crop(face * 4),
                               results[3].image.view().crop(face * 4)),
            0);
}

TEST(ClipUpscaler, GivesEveryFrameInOrderWhateverTheThreads) {
  std::vector<Image> frames;
  frames.reserve(8);
  for (int i = 0; i < 7; ++i) frames.push_back(to_image(walker_at(3 * i)));
  frames.push_back(to_image({luma(fixed_scene())}, Depth::uint16));
  const auto one = enlarged_clip(frames, {.scale = 2, .threads = 1});
  const auto three = enlarged_clip(frames, {.scale = 2, .threads = 3});
  ASSERT_EQ(three.size(), frames.size());
  for (int i = 0; i < 8; ++i) {
    EXPECT_EQ(three[i].seconds, i * kFrameSeconds);
    ASSERT_EQ(three[i].image.size(), frames[i].size() * 2);
    EXPECT_EQ(largest_difference(one[i].image, three[i].image), 0);
    EXPECT_EQ(three[i].faces.at(0).face.status, FaceStatus::enhanced);
  }
}

}  // namespace facesr
