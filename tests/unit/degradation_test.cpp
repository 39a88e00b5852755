#include "image/degradation.hpp"

#include "fixtures.hpp"
#include "image/codecs.hpp"
#include "image/damage.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

Plane degraded(const Plane& high, std::string_view name, Random& random) {
  return draw_degradation(name, size_of(high) / 4, 4, random).apply({high}, random)[0];
}

/// Of whatever is brighter than the plane's edge, as shares of its sides.
Eigen::Array2f centre_of_light(const Plane& plane) {
  const Plane light = (plane - plane.row(0).mean() - 30).max(0.F);
  const auto along = [&](const Eigen::ArrayXf& sums) {
    const auto length = static_cast<float>(sums.size());
    return (sums * Eigen::ArrayXf::LinSpaced(sums.size(), 0.5F, length - 0.5F)).sum() /
           light.sum() / length;
  };
  return {along(light.colwise().sum()), along(light.rowwise().sum())};
}

}  // namespace

TEST(Degradation, BoxAndAliasedAverageTheStatedPixels) {
  Random random(3);
  const Plane high = random_plane({12, 8}, random);
  EXPECT_NEAR(degraded(high, "box", random)(1, 2), high.block(4, 8, 4, 4).mean(), 1e-3);
  EXPECT_NEAR(degraded(high, "aliased", random)(1, 2), high.block(5, 9, 2, 2).mean(), 1e-3);
}

TEST(Degradation, NoiseHasItsSigmaAndFollowsTheSeed) {
  Random random(4);
  for (const damage::Noise noise :
       {damage::Noise{.sigma = 5}, {.sigma = 5, .shot = 1, .colour = 0.5F, .clumping = 0.8F}}) {
    Planes planes(3, Plane::Constant(200, 200, 128));
    damage::add_noise(planes, noise, random);
    EXPECT_NEAR(std::sqrt((planes[1] - 128).square().mean()), 5, 0.15);
  }

  const Image photo = sample("astronaut.jpg");
  for (const char* name : {"cctv", "wild"}) {
    EXPECT_EQ(largest_difference(degrade(photo, name, 4, 1), degrade(photo, name, 4, 1)), 0);
    EXPECT_GT(largest_difference(degrade(photo, name, 4, 1), degrade(photo, name, 4, 2)), 0);
  }
}

TEST(Degradation, WildDamageNeitherMovesNorDarkensAPicture) {
  Plane high = Plane::Constant(128, 128, 70);
  high.block(40, 48, 40, 40) = 190;
  high = gaussian_blur(high, 4);
  const Planes colour{high * 1.1F, high, high * 0.9F};
  constexpr int kDraws = 200;
  Eigen::Array2f drift = Eigen::Array2f::Zero();
  float brightening = 0;
  for (int seed = 0; seed < kDraws; ++seed) {
    Random random(seed);
    const Planes low = degrade_planes(colour, "wild", 2, random);
    ASSERT_EQ(size_of(low[0]), (Size{64, 64}));
    const Eigen::Array2f shift = 64 * (centre_of_light(low[1]) - centre_of_light(high));
    // Half of a pixel, at the lowest resolution that the damage may leave.
    EXPECT_LT(shift.abs().maxCoeff(), 2.5) << seed;
    drift += shift / kDraws;
    brightening += (low[1].mean() - high.mean()) / kDraws;
  }
  EXPECT_LT(drift.abs().maxCoeff(), 0.04);
  EXPECT_NEAR(brightening, 0, 0.5);
}

TEST(Degradation, WildTakesPicturesOfAnySize) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Size low{1 + random.below(6), 1 + random.below(20)};
    const int scale = 1 + random.below(8);
    const Planes high(random.one_of({1, 3}), random_plane(low * scale, random));
    const Planes result = draw_degradation("wild", low, scale, random).apply(high, random);
    ASSERT_EQ(result.size(), high.size());
    ASSERT_EQ(size_of(result[0]), low);
    ASSERT_TRUE(result[0].allFinite()) << seed;
  }
}

TEST(Degradation, DemosaicingKeepsEachColourInItsChannel) {
  for (const bool along_edges : {false, true}) {
    Planes planes{Plane::Constant(6, 7, 200), Plane::Constant(6, 7, 90), Plane::Constant(6, 7, 30)};
    damage::demosaic(planes, along_edges);
    EXPECT_LT((planes[0] - 200).abs().maxCoeff(), 0.1);
    EXPECT_LT((planes[2] - 30).abs().maxCoeff(), 0.1);
  }
}

TEST(Degradation, ACodecsBlocksFallWhereItsGridSays) {
  const Plane ramp = Eigen::ArrayXf::LinSpaced(32, 60, 122).transpose().replicate(16, 1);
  const Plane saved = Codec{.quality = 5, .column = 3}.round_trip({ramp})[0];
  for (int x = 1; x < 32; ++x) {
    if ((x + 3) % 8 != 0) {
      EXPECT_EQ(saved(4, x), saved(4, x - 1)) << x;
    }
  }
  EXPECT_GT(saved(4, 31), saved(4, 0) + 30);
}

}  // namespace facesr
