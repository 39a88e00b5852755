// What the bundled networks do to faces of each size, and to what is not a face.

#include <opencv2/imgproc.hpp>

#include "face/boxes.hpp"
#include "fixtures.hpp"
#include "image/damage.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

/// What the default method gains over bicubic, in dB.
double gain_over_bicubic(const Image& truth, std::string_view degradation, int scale) {
  const Image low = degrade(truth, degradation, scale);
  const ImageView matching = truth.view().crop(whole(low.size() * scale));
  return score(matching, enlarged(low, {.scale = scale})).psnr -
         score(matching, enlarged(low, {.method = "bicubic", .scale = scale})).psnr;
}

/// The astronaut's head, with her face resized to `width`.
struct Portrait {
  explicit Portrait(float width)
      : planes(resize(read_planes(sample("astronaut.jpg").view().crop({80, 30, 160, 180})),
                      size_of(enclose({0, 0, 160 * width / 90, 180 * width / 90})),
                      Kernel::lanczos)),
        box(transformed({{34, 34, 90, 112}}, width / 90, {}).box) {}

  double psnr_in_face(const Image& image) const {
    return score(to_image(planes).view().crop(enclose(box)), image.view().crop(enclose(box))).psnr;
  }

  Planes planes;
  Box box;
};

}  // namespace

TEST(Restoration, OtherScalesBeatBicubic) {
  const Image truth = sample("grace_hopper.jpg");
  for (const int scale : {2, 3, 8})
    EXPECT_GT(gain_over_bicubic(truth, "bicubic", scale), 0.5) << scale;
}

TEST(Restoration, SmallScalesGainOnAliasedAndNoisyPictures) {
  const Image truth = sample("grace_hopper.jpg");
  for (const int scale : {2, 3}) {
    for (const char* degradation : {"aliased", "cctv"})
      EXPECT_GT(gain_over_bicubic(truth, degradation, scale), 0.5) << degradation << scale;
  }
}

TEST(Restoration, GreyAndSepiaGainNoColour) {
  const Plane grey = luma(read_planes(sample("tiny.png")));
  const Planes neutral = read_planes(enlarged(to_image({grey, grey, grey}), {}));
  EXPECT_EQ(largest_difference(neutral[0], neutral[2]), 0);

  const Planes sepia =
      read_planes(enlarged(to_image({30 + 0.85F * grey, 15 + 0.8F * grey, 5 + 0.65F * grey}), {}));
  const Plane off_hue =
      (sepia[1] - 15) / 0.8F - ((sepia[0] - 30) / 0.85F + (sepia[2] - 5) / 0.65F) / 2;
  EXPECT_LT(std::sqrt(off_hue.square().mean()), 1);
}

TEST(Restoration, ASoftGrainyFaceOfAnyWidthIsRestoredAtItsOwnSize) {
  for (const float width : {30.F, 60.F, 120.F, 250.F, 340.F, 500.F}) {
    const Portrait portrait(width);
    Planes soft = gaussian(size_of(portrait.planes[0]), width / 40)(portrait.planes);
    Random random(1);
    damage::add_noise(soft, {.sigma = 5, .colour = 0}, random);
    const Image input = to_image(soft);
    const Result result = Upscaler({.scale = 1})(input, {.boxes = {portrait.box}});
    EXPECT_EQ(result.faces[0].status, FaceStatus::enhanced) << width;
    EXPECT_GT(portrait.psnr_in_face(result.image), portrait.psnr_in_face(input) + 1) << width;
  }
}

TEST(Restoration, ASharpFaceStaysAsItIsAndAnEmptyBoxIsCalledUnchanged) {
  for (const float width : {35.F, 60.F, 85.F}) {
    const Portrait portrait(width);
    const Image result =
        enlarged(to_image(portrait.planes), {.scale = 1}, {.boxes = {portrait.box}});
    EXPECT_GT(portrait.psnr_in_face(result), 42) << width;
  }
  const Image wall =
      to_image({Eigen::ArrayXf::LinSpaced(64, 90, 120).transpose().replicate(64, 1)});
  for (const bool picture : {true, false}) {
    const Request request{.boxes = {{20, 18, 22, 28}}, .picture = picture, .crops = true};
    EXPECT_EQ(Upscaler()(wall, request).faces[0].status, FaceStatus::unchanged);
  }
}

TEST(Restoration, NothingJumpsAsABoxGrowsPastTheLimitOfALevel) {
  for (const float limit : {40.F, 44.8F, 80.F, 160.F, 320.F, 358.4F}) {
    const Portrait portrait(limit);
    const Image input =
        to_image(gaussian(size_of(portrait.planes[0]), limit / 40)(portrait.planes));
    const auto with_box = [&](float factor) {
      return enlarged(input, {.scale = 1}, {.boxes = {expand(portrait.box, factor)}});
    };
    EXPECT_GT(score(with_box(0.9999F), with_box(1.0001F)).psnr, 55) << limit;
  }
}

TEST(Restoration, ASharpenedFaceStillBeatsBicubic) {
  const Portrait portrait(80);
  const Image truth = to_image(crop_replicating(portrait.planes, {0, 0, 140, 160}));
  Planes low = read_planes(degrade(truth, "box"));
  damage::sharpen(low, 1, 1.2F, false);
  const auto psnr = [&](const char* method) {
    return score(truth, enlarged(to_image(low), {.method = method}, {.aligned = true})).psnr;
  };
  EXPECT_GT(psnr("net"), psnr("bicubic") + 1);
  EXPECT_GT(psnr("net-fast"), psnr("bicubic") + 0.5);
}

TEST(Restoration, ANeutralPatternInAColourPictureStaysNeutral) {
  Planes planes = read_planes(sample("tiny.png"));
  const Rect patch{100, 20, 32, 32};
  for (Plane& plane : planes) {
    part(plane, patch) =
        Plane::NullaryExpr(32, 32, [](int y, int x) { return (x + y) % 2 * 255.F; });
  }
  for (const int scale : {1, 2, 4}) {
    const Image result = enlarged(to_image(planes), {.method = "net-fast", .scale = scale});
    const Planes inside = read_planes(result.view().crop(grow(patch, -6) * scale));
    EXPECT_EQ(largest_difference(inside[0], inside[2]), 0) << scale;
  }
}

TEST(Restoration, ColouredLetteringIsNoWorseThanBicubic) {
  using Colour = cv::Scalar;
  for (const auto& [ink, ground] : {std::pair(Colour(255, 255, 0), Colour(0, 0, 255)),
                                    {Colour(255, 0, 0), Colour(0, 0, 0)},
                                    {Colour(255, 0, 0), Colour(255, 255, 255)},
                                    {Colour(255, 255, 255), Colour(0, 0, 0)}}) {
    Image truth({400, 64}, 3);
    cv::Mat canvas = as_mat(truth);
    canvas = ground;
    // A typeface that the trainer does not draw.
    cv::putText(canvas, "CAM 4 21:07:55", {6, 46}, cv::FONT_HERSHEY_PLAIN, 2.8, ink, 4,
                cv::LINE_AA);
    const auto psnr = [&](const char* method) {
      return score(truth, enlarged(degrade(truth, "box"), {.method = method})).psnr;
    };
    EXPECT_GT(psnr("net-fast"), psnr("bicubic")) << ink << " on " << ground;
  }
}

}  // namespace facesr
