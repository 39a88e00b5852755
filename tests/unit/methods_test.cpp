#include "fixtures.hpp"
#include "literal_patch_pairs.hpp"
#include "model/matrices.hpp"
#include "pipeline/engine.hpp"

namespace facesr {
namespace {

constexpr Size kCartoon{36, 48};

TrainOptions quick_options(const std::string& method, int scale = 4) {
  TrainOptions options{.method = method, .aligned = true, .scale = scale, .degradation = "box"};
  for (const OptionSpec& option : find_method(method).options) {
    if (option.name == "atoms") options.options["atoms"] = "48";
    if (option.name == "iterations") options.options["iterations"] = "3";
    if (option.name == "pairs")
      options.options = {{"pairs", "240"}, {"stages", "2"}, {"anchors", "4"}};
  }
  return options;
}

double mean_psnr(const UpscalerOptions& options) {
  const Upscaler upscaler(options);
  double sum = 0;
  for (int seed = 1000; seed < 1005; ++seed) {
    const Image truth = cartoon_face(kCartoon, seed);
    sum +=
        score(truth, upscaler(degrade(truth, "box", options.scale), {.aligned = true}).image).psnr;
  }
  return sum / 5;
}

}  // namespace

class EachPatchMethod : public testing::TestWithParam<std::string> {};

TEST_P(EachPatchMethod, BeatsBicubicOnNewFacesAndTrainsTheSameOnAnyThreads) {
  const std::vector<Image> faces = cartoon_faces(60, kCartoon);
  TrainOptions options = quick_options(GetParam());
  options.threads = 1;
  const Model model = train_on(faces, options);
  EXPECT_GT(mean_psnr({.model = model}), mean_psnr({.method = "bicubic"}) + 1);
  options.threads = 3;
  EXPECT_TRUE(train_on(faces, options).bytes() == model.bytes());
}

TEST_P(EachPatchMethod, TrainsAtAnOddScale) {
  const Model model = train_on(cartoon_faces(60, kCartoon), quick_options(GetParam(), 3));
  EXPECT_GT(mean_psnr({.model = model, .scale = 3}),
            mean_psnr({.method = "bicubic", .scale = 3}) + 0.5);
}

TEST_P(EachPatchMethod, SurvivesTrainingOnTwoBlankPictures) {
  const Plane blank = Plane::Constant(20, 20, 90);
  std::vector<Image> faces(2);
  for (Image& face : faces) face = to_image({blank});
  const Upscaler upscaler({.model = train_on(faces, quick_options(GetParam()))});
  EXPECT_LE(
      largest_difference(upscaler(degrade(faces[0], "box"), {.aligned = true}).image, faces[0]), 1);
}

INSTANTIATE_TEST_SUITE_P(, EachPatchMethod,
                         testing::Values("patch-pairs", "ne", "lcr", "baker", "scsr", "zeyde",
                                         "anr", "adaboost", "cascade"));

TEST(PatchPairs, TheCompiledFormEqualsThePapersSolve) {
  const std::vector<Image> faces = cartoon_faces(80, kCartoon);
  Planes lows;
  Planes highs;
  for (const Image& face : faces) {
    lows.push_back(read_planes(degrade(face, "box"))[0]);
    highs.push_back(read_planes(face)[0]);
  }
  const Plane input = read_planes(degrade(cartoon_face(kCartoon, 1000), "box"))[0];
  // The paper's rule: patches overlap by (n - 1) / 2 if n is odd, and by n / 2 if it is even.
  for (const auto& [side, overlap] : {std::pair(3, 1), std::pair(4, 2), std::pair(5, 2)}) {
    TrainOptions options = quick_options("patch-pairs");
    options.options = {{"patch", std::to_string(side)}, {"ridge", "50"}};
    const Engine engine({.model = train_on(faces, options)});
    EXPECT_LT(largest_difference(engine.main().enlarge({input})[0],
                                 literal_patch_pairs(input, lows, highs, side, overlap, 50)),
              0.01);
  }
}

TEST(AdaBoost, RoundsFollowThePapersRules) {
  const std::vector<Image> faces = cartoon_faces(30, {64, 64});
  for (const std::string loss : {"square", "linear"}) {
    TrainOptions options = quick_options("adaboost");
    options.options.insert({{"loss", loss}, {"rounds", "12"}});
    const Model model = train_on(faces, options);
    const int rounds = model.file().extent("weights", 0);
    const Matrix weights = get_matrix(model.file(), "weights", rounds, 25);
    const Matrix errors = get_matrix(model.file(), "errors", rounds, 1);
    const Matrix coefficients = get_matrix(model.file(), "coefficients", rounds, 1);
    EXPECT_TRUE(weights.row(0).isConstant(1.F / 25));
    EXPECT_TRUE(weights.rowwise().sum().isOnes(1e-5F));
    EXPECT_TRUE(rounds == 1 || errors.maxCoeff() < 0.5);
    EXPECT_GT(coefficients.minCoeff(), 0);
    if (loss == "square") {
      ASSERT_GT(rounds, 1);
      EXPECT_GT(errors(1), errors(0));  // Weight has moved to the hard patches.
      EXPECT_NEAR(coefficients(1), std::log((1 - errors(1)) / errors(1)) / 2, 1e-5);
    }
  }
}

TEST(AdaBoost, TheAnchoredCoderWorksToo) {
  TrainOptions options = quick_options("adaboost");
  options.options.insert({{"coder", "anr"}, {"lambda", "0.03"}, {"back-projections", "0"}});
  EXPECT_GT(mean_psnr({.model = train_on(cartoon_faces(60, kCartoon), options)}),
            mean_psnr({.method = "bicubic"}) + 1);
}

TEST(Training, SaysWhichPicturesItSkippedAndWhy) {
  std::vector<Image> faces = cartoon_faces(20, kCartoon);
  faces[7] = cartoon_face({40, 40}, 7);
  const TrainResult result =
      train(std::vector<ImageView>(faces.begin(), faces.end()), quick_options("patch-pairs"));
  EXPECT_EQ(result.face_count, 19);
  ASSERT_EQ(result.skipped.size(), 1);
  EXPECT_EQ(result.skipped[0].index, 7);
  EXPECT_THAT(result.skipped[0].reason, testing::HasSubstr("it is 40x40, but most are 36x48"));
}

}  // namespace facesr
