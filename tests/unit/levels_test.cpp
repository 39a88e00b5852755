#include "image/levels.hpp"

#include "fixtures.hpp"

namespace facesr {
namespace {

Image levelled(const ImageView& image) { return Levels::of(image).applied_to(image); }

Image faded(const Planes& planes, std::array<float, 3> floors, std::array<float, 3> gains) {
  return to_image({floors[0] + gains[0] * planes[0], floors[1] + gains[1] * planes[1],
                   floors[2] + gains[2] * planes[2]});
}

}  // namespace

TEST(Levels, UndoDarknessFadingAndACastAndBarelyChangeASoundPicture) {
  const Image photo = sample("astronaut.jpg");
  const Planes planes = read_planes(photo);
  for (const Image& image : {Image(photo.view()), faded(planes, {0, 0, 0}, {0.12F, 0.12F, 0.12F}),
                             faded(planes, {95, 70, 60}, {0.55F, 0.5F, 0.45F})}) {
    EXPECT_GT(score(photo, levelled(image), {.rgb = true}).psnr, 26);
  }
}

TEST(Levels, KeepAPrintsToneAndLeaveAFlatPicture) {
  const Plane grey = luma(read_planes(sample("astronaut.jpg")));
  const Planes sepia =
      read_planes(levelled(faded({grey, grey, grey}, {100, 88, 72}, {0.45F, 0.42F, 0.38F})));
  EXPECT_GT(sepia[1].maxCoeff() - sepia[1].minCoeff(), 170);
  EXPECT_GT((sepia[0] - sepia[1]).mean(), 15);
  EXPECT_GT((sepia[1] - sepia[2]).mean(), 20);

  const Image flat = to_image({Plane::Constant(9, 9, 40)});
  EXPECT_EQ(largest_difference(levelled(flat), flat), 0);
}

TEST(Levels, IgnoreAndKeepTransparency) {
  Plane tones = Eigen::ArrayXf::LinSpaced(64, 100, 140).transpose().replicate(8, 1);
  Plane alpha = Plane::Constant(8, 64, 255);
  tones.topRows(2) = alpha.topRows(2) = 0;
  const Planes result = read_planes(levelled(to_image({tones, alpha})));
  EXPECT_LT(result[0](4, 0), 5);
  EXPECT_GT(result[0](4, 63), 250);
  EXPECT_EQ(largest_difference(result[1], alpha), 0);
}

TEST(Levels, InAClipHoldThroughAFlashOfLightAndFollowACut) {
  const Plane scene = luma(read_planes(sample("tiny.png")));
  SteadyLevels steady;
  const float first = steady.advance(to_image({scene * 0.3F}), 0).white[0];
  EXPECT_NEAR(steady.advance(to_image({scene * 0.38F}), 0.04).white[0], first, 1);
  const Image daylight = to_image({scene});
  EXPECT_NEAR(steady.advance(daylight, 0.08).white[0], Levels::of(daylight).white[0], 0.01);
}

}  // namespace facesr
