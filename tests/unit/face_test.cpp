#include "face/blend.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "face/placement.hpp"
#include "fixtures.hpp"

namespace facesr {
TEST(Similarity, FitRecoversATurnZoomAndShift) {
  const Similarity truth{std::polar(1.7F, 0.4F), {5, -3}};
  const Landmarks from = typical_landmarks({10, 20, 30, 40});
  Landmarks to;
  std::ranges::transform(from, to.begin(), truth);
  const Similarity undone = truth.inverse().after(Similarity::fit(from, to));
  EXPECT_LT(std::abs(undone.factor - 1.F) + std::abs(undone.shift), 1e-3);
  EXPECT_NEAR(face_width(to), 51, 1e-3);
  EXPECT_NEAR(turn_of(to), 0, 1e-3);  // A tilt is not a turn.
}

TEST(Warp, MovesARampAsTheSimilaritySays) {
  const Plane ramp = Eigen::ArrayXf::LinSpaced(90, 0.5F, 89.5F).transpose().replicate(90, 1);
  const Similarity to_result{std::polar(0.6F, 0.2F), {-2, -12}};
  EXPECT_NEAR(warp(ramp, to_result, {30, 30})(15, 15), to_result.inverse()({15.5F, 15.5F}).x, 0.15);
}

TEST(Detector, DropsOverlappingAndNestedDuplicatesButKeepsTouchingFaces) {
  const std::vector<Face> kept = drop_duplicates({{{0, 0, 40, 40}, 0.9F},
                                                  {{2, 2, 40, 40}, 0.8F},
                                                  {{10, 10, 10, 10}, 0.85F},
                                                  {{32, 0, 40, 40}, 0.75F}});
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(kept[0].score, 0.9F);
  EXPECT_EQ(kept[1].score, 0.75F);
}

TEST(Blend, TheMaskIsWholeOverTheBoxAndFadesToNothing) {
  const Box box{20, 20, 20, 24};
  const Rect window = face_window(box, {64, 64});
  Image canvas = to_image({Plane::Zero(256, 256)});
  blend_into({Plane::Constant(window.height * 4, window.width * 4, 200)}, face_mask(box, window, 4),
             window * 4, canvas);
  const Plane result = read_planes(canvas)[0];
  EXPECT_EQ(part(result, enclose(box) * 4).minCoeff(), 200);
  EXPECT_EQ(part(result, mask_extent(box) * 4).sum(), result.sum());
  EXPECT_LT((result.leftCols(255) - result.rightCols(255)).abs().maxCoeff(), 25);
}

}  // namespace facesr
