#include "fixtures.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"

namespace facesr {

TEST(Resample, BicubicHasMatlabsWeights) {
  // imresize([0 0 0 1 0 0 0], [1 14], 'bicubic') is Keys' kernel sampled at the quarters.
  Plane impulse = Plane::Zero(1, 7);
  impulse(3) = 128;
  Plane expected(1, 14);
  expected << 0, 0, 0, -3, -9, 29, 111, 111, 29, -9, -3, 0, 0, 0;
  EXPECT_LT(largest_difference(resize(impulse, {14, 1}), expected), 1e-4);
}

TEST(Resample, EveryKernelPassesThroughItsSamplesAndKeepsFlatAreasFlat) {
  Random random(1);
  for (const Kernel kernel : {Kernel::nearest, Kernel::bicubic, Kernel::spline, Kernel::lanczos}) {
    for (const Size size : {Size{1, 1}, Size{2, 5}, Size{19, 11}}) {
      const Plane plane = random_plane(size, random);
      const Plane tripled = resize(plane, size * 3, kernel);
      const Plane centres = tripled(Eigen::seq(1, Eigen::last, 3), Eigen::seq(1, Eigen::last, 3));
      EXPECT_LT(largest_difference(centres, plane), 0.01);
      const Plane flat = Plane::Constant(size.height, size.width, 77);
      EXPECT_LT((resize(flat, {7, 4}, kernel) - 77).abs().maxCoeff(), 1e-3);
    }
  }
}

TEST(Resample, SplineReproducesACubic) {
  const auto cubic = [](const Plane& x) -> Plane {
    return 0.01F * x.cube() - 0.4F * x.square() + x;
  };
  const Plane enlarged =
      resize(cubic(Eigen::ArrayXf::LinSpaced(40, 0, 39).transpose()), {160, 1}, Kernel::spline);
  const Plane expected = cubic(Eigen::ArrayXf::LinSpaced(160, -0.375F, 39.375F).transpose());
  EXPECT_LT((enlarged - expected).middleCols(40, 80).abs().maxCoeff(), 0.01);
}

TEST(Filter, CompositionAndTranspositionAreWhatTheyClaim) {
  Random random(2);
  const Plane x = random_plane({24, 20}, random) / 255;
  const Plane y = random_plane({6, 5}, random) / 255;
  const SeparableFilter blur = gaussian({24, 20}, 2);
  for (const std::string_view name : degradation_names()) {
    const SeparableFilter shrink = typical_camera(name).shrinker({24, 20}, 4);
    EXPECT_LT(largest_difference(shrink.after(blur)(x), shrink(blur(x))), 1e-5) << name;
    EXPECT_NEAR((shrink(x) * y).sum(), (x * shrink.transposed()(y)).sum(), 1e-4) << name;
  }
}

TEST(Score, AKnownErrorGivesItsPsnrUnderEachProtocol) {
  const Plane grey = Plane::Constant(20, 20, 100);
  EXPECT_NEAR(score(to_image({grey}), to_image({grey + 5})).psnr, 20 * std::log10(255.0 / 5), 1e-6);
  const Image colour = to_image({grey, grey, grey});
  const Image redder = to_image({grey + 10, grey, grey});
  EXPECT_NEAR(score(colour, redder).psnr, 20 * std::log10(255 / (2.99 * 219 / 255)), 1e-3);
  EXPECT_NEAR(score(colour, redder, {.rgb = true}).psnr, 10 * std::log10(255.0 * 255 * 3 / 100),
              1e-6);

  Plane framed = grey;
  framed.topRows(2) = 0;
  const Score shaved = score(to_image({grey}), to_image({framed}), {.shave = 2});
  EXPECT_TRUE(std::isinf(shaved.psnr));
  EXPECT_NEAR(shaved.ssim, 1, 1e-6);
}

TEST(ImageView, RefusesShapesThatAreNoPicture) {
  const std::uint8_t pixel = 0;
  EXPECT_THAT([&] { ImageView(&pixel, {0, 1}, 1); },
              fails_with(ErrorCode::invalid_argument, "0x1"));
  EXPECT_THAT([&] { ImageView(&pixel, {1, 1}, 5); },
              fails_with(ErrorCode::invalid_argument, "5 channels"));
  EXPECT_THAT([&] { ImageView(&pixel, {1, 1}, 1).crop({0, 0, 2, 1}); },
              fails_with(ErrorCode::invalid_argument, "outside"));
}

}  // namespace facesr
