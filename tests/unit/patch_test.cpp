#include <Eigen/Cholesky>

#include "fixtures.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"
#include "patch/back_projection.hpp"
#include "patch/boosting.hpp"
#include "patch/features.hpp"
#include "patch/weights.hpp"

namespace facesr {

TEST(PatchGrid, MergingExtractedPatchesGivesThePlaneBack) {
  Random random(1);
  for (const PatchShape shape : {PatchShape{1, 0}, {3, 1}, {4, 1}, {5, 4}, {7, 0}}) {
    for (const int scale : {1, 3, 4}) {
      const PatchGrid grid({12, 7}, shape);
      const Plane plane = random_plane(grid.size() * scale, random);
      EXPECT_LT(largest_difference(grid.merge(grid.extract(plane, scale), scale), plane), 1e-3);
      for (int i = 0; i < grid.count(); ++i) EXPECT_EQ(grid.nearest(grid.centre(i)), i);
    }
  }
}

TEST(PatchGrid, MaosFrameHasTwentyFivePatches) {
  EXPECT_EQ(PatchGrid({16, 16}, {4, 1}).count(), 25);
}

TEST(SumToOneWeights, EqualTheDirectSolution) {
  Random random(2);
  const Matrix examples = 30 * random_matrix(50, 9, random);
  const Vector patch = 30 * random_matrix(1, 9, random);
  const Vector penalties = 1 + 20 * random_matrix(1, 50, random).array().abs();
  const Eigen::MatrixXd u = (examples.rowwise() - patch).cast<double>();
  Eigen::MatrixXd v = u * u.transpose();
  v.diagonal() += penalties.transpose().cast<double>();
  const Vector direct = v.llt().solve(Eigen::VectorXd::Ones(50)).transpose().cast<float>();
  EXPECT_TRUE(
      sum_to_one_weights(examples, patch, penalties).isApprox(direct / direct.sum(), 1e-4F));
}

TEST(Boosting, MatchesAWorkedExample) {
  // Scaled by each face's worst, the distances are (1/4, 1/2, 1, 0) and (1/4, 0, 1, 1/2).
  Matrix distances(2, 4);
  distances << 1, 2, 4, 0, 2, 0, 8, 4;
  const Vector even = Vector::Constant(4, 0.25F);

  // Linear: mean losses (1/4, 1/4, 1, 1/4), so the error is 7/16 and the odds are 7/9.
  const BoostingRound linear = boost(even, distances, Loss::linear);
  EXPECT_NEAR(linear.error, 7.0 / 16, 1e-6);
  EXPECT_NEAR(linear.coefficient, std::log(9.0 / 7) / 2, 1e-6);
  const double easy = std::pow(7.0 / 9, 0.75);
  EXPECT_NEAR(linear.next_weights[0], easy / (3 * easy + 1), 1e-6);
  EXPECT_NEAR(linear.next_weights[2], 1 / (3 * easy + 1), 1e-6);

  // Square: mean losses (1/16, 1/8, 1, 1/8).
  EXPECT_NEAR(boost(even, distances, Loss::square).error, 21.0 / 64, 1e-6);
  EXPECT_NEAR(boost(Vector::Unit(4, 1), distances, Loss::square).error, 1.0 / 8, 1e-6);
  EXPECT_NEAR(boost(Vector::Unit(4, 1), distances, Loss::exponential).error,
              (1 - std::exp(-0.5)) / 2, 1e-6);
}

TEST(BackProjection, ReachesTheMinimumOfEquation34) {
  Random random(3);
  const Plane estimate = random_plane({24, 16}, random);
  const Plane low = random_plane({6, 4}, random);
  const SeparableFilter shrink = typical_camera("camera").shrinker({24, 16}, 4);
  const float c = 0.02F;
  const Plane best = back_project(estimate, low, shrink, c, 200);
  const Plane gradient = shrink.transposed()(Plane(shrink(best) - low)) + c * (best - estimate);
  EXPECT_LT(gradient.abs().maxCoeff(), 1e-3);
}

TEST(Features, TheProjectionKeepsTheDerivativesOfTheInterpolatedPatch) {
  const Plane low = luma(read_planes(degrade(sample("astronaut.jpg"), "box")));
  const PatchGrid grid(size_of(low), {4, 1});
  const Matrix windows = feature_windows(low, grid);
  const Matrix derivatives = product(windows, derivative_responses(grid.shape(), 4));

  const int index = grid.nearest({40, 30});
  const Rect patch = grid.patch(index) * 4;
  const Plane smooth = interpolate(low, 4);
  EXPECT_NEAR(derivatives(index, 0), smooth(patch.y, patch.x + 2) - smooth(patch.y, patch.x - 2),
              1e-2);
  EXPECT_NEAR(
      derivatives(index, 3 * 256),
      (smooth(patch.y + 4, patch.x) + smooth(patch.y - 4, patch.x)) / 2 - smooth(patch.y, patch.x),
      1e-2);

  const Matrix features = product(windows, learn_projection(windows, grid.shape(), 4, 0.999));
  EXPECT_LT(features.cols(), 60);
  EXPECT_NEAR(features.cast<double>().squaredNorm() / derivatives.cast<double>().squaredNorm(),
              0.9995, 0.0005);
}

}  // namespace facesr
