#include <thread>

#include "face/boxes.hpp"
#include "fixtures.hpp"
#include "image/resample.hpp"
#include "net/runtime.hpp"
#include "pipeline/engine.hpp"

namespace facesr {
namespace {

/// Tiles of another shape are summed in another order, and so rounded differently.
float tile_tolerance() { return NetRuntime::uses_bfloat16() ? 3 : 1; }

}  // namespace

class EachBundledMethod : public testing::TestWithParam<std::string> {};

TEST_P(EachBundledMethod, ImprovesAFaceInAPhotoTheSameOnAnyThreads) {
  const Image truth = sample("astronaut.jpg");
  const Image low = degrade(truth, "box");
  const Result result = Upscaler({.method = GetParam(), .threads = 1})(low);
  ASSERT_EQ(result.faces.size(), 1);
  EXPECT_EQ(result.faces[0].status, FaceStatus::enhanced);
  const Rect face{114, 64, 90, 112};
  const Image bicubic = enlarged(low, {.method = "bicubic"});
  EXPECT_GT(score(truth.view().crop(face), result.image.view().crop(face)).psnr,
            score(truth.view().crop(face), bicubic.view().crop(face)).psnr + 0.3);
  EXPECT_EQ(largest_difference(enlarged(low, {.method = GetParam(), .threads = 3}), result.image),
            0);
}

TEST_P(EachBundledMethod, TakesTinyPicturesAndBoxesCutByTheBorder) {
  Random random(1);
  const Upscaler upscaler({.method = GetParam(), .scale = 3});
  for (const Size size : {Size{1, 1}, Size{2, 31}, Size{17, 9}}) {
    const Image image = to_image({random_plane(size, random)});
    EXPECT_EQ(upscaler(image).image.size(), size * 3);
    EXPECT_EQ(upscaler(image, {.aligned = true}).image.size(), size * 3);
    EXPECT_EQ(upscaler(image, {.boxes = {{-9.5F, -12, 10, 13}, {0, 0, 14, 18}}}).image.size(),
              size * 3);
  }
}

INSTANTIATE_TEST_SUITE_P(, EachBundledMethod,
                         testing::Values("net", "net-fast", "cascade", "patch-pairs", "adaboost",
                                         "scsr", "zeyde", "anr"));

TEST(Upscaler, TilesLeaveNoSeams) {
  const Image photo = sample("astronaut.jpg");
  const Image wide =
      to_image(map_planes(read_planes(photo.view().crop({0, 100, 235, 21})),
                          [](const Plane& plane) -> Plane { return plane.replicate(1, 2); }));
  for (const auto& [method, scale] : {std::pair("net-fast", 4),
                                      {"net-fast", 3},
                                      {"net-fast", 2},
                                      {"net-fast", 1},
                                      {"spline", 5}}) {
    const Engine engine({.method = method, .scale = scale});
    const Image tiled = engine.render(wide, whole(wide.size()), {}, Workers(2));
    EXPECT_LE(largest_difference(tiled, to_image(engine.main().enlarge(read_planes(wide)))),
              tile_tolerance())
        << method;
  }
}

TEST(Upscaler, PatchMethodsLeaveTheBackgroundAndUnfitFacesAsBicubic) {
  const Image low = sample("tiny.png");
  const Result result =
      Upscaler({.method = "patch-pairs"})(low, {.boxes = {{10, 10, 3, 4}, {20, 0, 70, 80}}});
  EXPECT_EQ(result.faces[0].status, FaceStatus::too_small);
  EXPECT_EQ(result.faces[1].status, FaceStatus::too_large);
  EXPECT_EQ(largest_difference(result.image, enlarged(low, {.method = "bicubic"})), 0);

  Face turned{{0, 0, 20, 26}, 1, Landmarks{{{3, 9}, {6, 9}, {0, 14}, {3, 20}, {6, 20}}}};
  Engine({.method = "patch-pairs"}).plan(turned, low.size());
  EXPECT_EQ(turned.status, FaceStatus::profile);
}

TEST(Upscaler, StrengthBlendsLinearlyToBicubic) {
  const Image low = to_image(map_planes(read_planes(sample("tiny.png")),
                                        [](const Plane& p) -> Plane { return 64 + p / 2; }));
  const Image none = enlarged(low, {.strength = 0});
  EXPECT_EQ(largest_difference(none, enlarged(low, {.method = "bicubic"})), 0);
  const Plane middle = (read_planes(none)[1] + read_planes(enlarged(low, {}))[1]) / 2;
  EXPECT_LE(largest_difference(read_planes(enlarged(low, {.strength = 0.5F}))[1], middle), 1.5);
}

TEST(Upscaler, WhatLiesUnderTransparencyNeverShows) {
  const auto cut_out = [](float hidden) {
    Planes planes(4, Plane::Constant(24, 24, hidden));
    planes[3] = 0;
    for (int c = 0; c < 4; ++c)
      planes[c].block(6, 6, 12, 12) = std::array{200.F, 120.F, 40.F, 255.F}[c];
    return to_image(planes);
  };
  const Image result = enlarged(cut_out(0), {});
  EXPECT_EQ(largest_difference(result, enlarged(cut_out(255), {})), 0);
  const Planes planes = read_planes(result);
  EXPECT_LE((planes[3] > 0).select((planes[0] - 200).abs(), 0).maxCoeff(), 3);
}

TEST(Upscaler, SixteenBitsNeverPassThroughEight) {
  const Plane faint_ramp = Eigen::ArrayXf::LinSpaced(64, 100, 101).transpose().replicate(32, 1);
  const Image result =
      enlarged(to_image({faint_ramp}, Depth::uint16), {}, {.boxes = {{20, 4, 18, 24}}});
  ASSERT_EQ(result.depth(), Depth::uint16);
  const Plane values = read_planes(result)[0];
  EXPECT_GT(std::set<float>(&values(64, 0), &values(65, 0)).size(), 100);
}

TEST(Upscaler, AnyStridesGiveTheSameResult) {
  const Image packed = sample("tiny.png");
  const ImageView view = packed.view();
  const Strides strides = view.strides();
  const ImageView flipped_bgr(view.data() + (view.height() - 1) * strides.row + 2, view.size(), 3,
                              Depth::uint8, {-strides.row, 3, -1});
  EXPECT_EQ(largest_difference(enlarged(flipped_bgr, {}), enlarged(Image(flipped_bgr), {})), 0);
}

TEST(Upscaler, CropsAloneMatchThoseCutFromTheWholePicture) {
  const Image low = sample("tiny.png");
  const Upscaler upscaler;
  const Result with_picture = upscaler(low, {.crops = true});
  const Result alone = upscaler(low, {.picture = false, .crops = true});
  EXPECT_TRUE(alone.image.empty());
  ASSERT_EQ(alone.crops.size(), 2);
  for (int i = 0; i < 2; ++i)
    EXPECT_LE(largest_difference(alone.crops[i], with_picture.crops[i]), tile_tolerance());
}

TEST(Upscaler, ManyThreadsMayShareIt) {
  const Image low = sample("tiny.png");
  const Upscaler upscaler({.threads = 2});
  const Image expected = upscaler(low).image;
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] { EXPECT_EQ(largest_difference(upscaler(low).image, expected), 0); });
  }
}

TEST(Upscaler, BadRequestsNameTheirFault) {
  const Image low = sample("tiny.png");
  const auto invalid = [](const std::string& words) {
    return fails_with(ErrorCode::invalid_argument, words);
  };
  EXPECT_THAT([] { Upscaler({.scale = 9}); }, invalid("scale is 9"));
  EXPECT_THAT([] { Upscaler({.strength = NAN}); }, invalid("strength is nan"));
  EXPECT_THAT([] { Upscaler({.method = "lcr"}); }, invalid("facesr train PHOTOS -m lcr"));
  EXPECT_THAT([&] { Upscaler()(low, {.boxes = {{500, 0, 10, 10}}}); }, invalid("covers none"));
  const float too_bright = 255;
  EXPECT_THAT([&] { Upscaler()(ImageView(&too_bright, {1, 1}, 1, Depth::float32)); },
              invalid("from 0 to 1"));
  EXPECT_THAT([&] { Upscaler()(ImageView(low.data(), {30'000, 30'000}, 1, Depth::uint8, {})); },
              fails_with(ErrorCode::too_large, "500 megapixels"));
  EXPECT_THAT(
      [&] { Upscaler()(low, {.progress = [](std::string_view, double) { return false; }}); },
      fails_with(ErrorCode::cancelled, ""));
}

}  // namespace facesr
