#include "fixtures.hpp"
#include "pipeline/engine.hpp"

namespace facesr {
/// A picture that is three tiles wide.
class Retouch : public testing::Test {
 protected:
  std::vector<FacePlan> plans_for(const std::vector<Box>& boxes) const {
    std::vector<FacePlan> plans;
    for (Face face : faces_in_boxes(boxes, wide.size()))
      plans.push_back(engine.plan(face, wide.size()));
    return plans;
  }

  Image painted(const std::vector<FacePlan>& plans, const Retouching& retouching = {},
                const Workers& workers = Workers(2)) const {
    return paint(engine.brushes(), wide, whole(wide.size()), plans, workers, retouching);
  }

  const Engine engine{{.scale = 2}};
  const Image wide =
      to_image(map_planes(read_planes(sample("tiny.png").view().crop({0, 8, 148, 44})),
                          [](const Plane& plane) -> Plane { return plane.replicate(1, 5); }));
  /// The second straddles two tiles and overlaps the third. The last is restored in a smaller copy.
  const std::vector<Box> boxes{
      {28, 8, 23, 28}, {238, 6, 24, 30}, {255, 4, 22, 26}, {620, 8, 23, 28}, {330, 0, 400, 44}};
};

TEST_F(Retouch, GivesExactlyWhatPaintingAfreshDoes) {
  Random random(1);
  std::vector<FacePlan> before;
  Image earlier = painted(before);
  for (int change = 0; change < 6; ++change) {
    std::vector<Box> chosen;
    for (const int index : random.permutation(static_cast<int>(boxes.size()))) {
      if (random.chance(index == 4 ? 0.3F : 0.6F)) chosen.push_back(boxes[index]);
    }
    const std::vector<FacePlan> plans = plans_for(chosen);
    earlier = painted(plans, {earlier.view(), before});
    ASSERT_EQ(largest_difference(earlier, painted(plans)), 0) << change;
    before = plans;
  }
}

TEST_F(Retouch, NoSeamShowsWhereTilesMeetUnderAFace) {
  const std::vector<FacePlan> plans = plans_for({boxes[1], boxes[2]});
  // The seam is at 248, and this area is one tile.
  const Rect around{200, 0, 120, 44};
  EXPECT_LE(largest_difference(painted(plans).view().crop(around * 2),
                               paint(engine.brushes(), wide, around, plans, Workers())),
            1);
}

TEST_F(Retouch, LeavesTheOtherTilesAlone) {
  const Image black = to_image(Planes(3, Plane::Zero(2 * wide.height(), 2 * wide.width())));
  const Plane result = luma(read_planes(painted(plans_for({boxes[0]}), {black.view(), {}})));
  EXPECT_GT(result.leftCols(400).mean(), 50);
  EXPECT_EQ(result.rightCols(900).maxCoeff(), 0);
}

TEST_F(Retouch, ShowsAFaceAsItWillBeBeforeTheRestIsMade) {
  double done = 0;
  double done_at_the_face = 1;
  Image early;
  const Image result = painted(plans_for({boxes[0]}),
                               {.on_face =
                                    [&](int, const ImageView& face) {
                                      early = Image(face);
                                      done_at_the_face = done;
                                    }},
                               Workers(1, [&](std::string_view, double fraction) {
                                 done = fraction;
                                 return true;
                               }));
  EXPECT_EQ(done_at_the_face, 0.5);
  EXPECT_EQ(done, 1);
  EXPECT_EQ(largest_difference(early, result.view().crop(crop_area({boxes[0]}, wide.size()) * 2)),
            0);
}

}  // namespace facesr
