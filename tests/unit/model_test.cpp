#include "fixtures.hpp"
#include "model/model_file.hpp"
#include "net/runtime.hpp"

namespace facesr {
namespace {

ModelFile small_model(const std::string& method = "patch-pairs") {
  ModelFile model({.method = method,
                   .min_face = 5,
                   .max_face = 50,
                   .options = {{"patch", "3"}},
                   .data = "Kärkkäinen"});
  model.put("half", {2, 2}, std::vector{1.F, -0.5F, 255.F, 0.F});
  model.put("single", {1}, std::vector{0.1F}, Precision::single);
  return model;
}

}  // namespace

TEST(ModelFile, ReadsBackWhatItWrote) {
  const std::string bytes = small_model().serialize();
  const ModelFile read = ModelFile::parse(bytes);
  EXPECT_THAT(read.floats("half", {2, 2}), testing::ElementsAre(1, -0.5, 255, 0));
  EXPECT_THAT(read.floats("single", {1}), testing::ElementsAre(0.1F));
  EXPECT_EQ(read.info().data, "Kärkkäinen");
  EXPECT_EQ(read.serialize(), bytes);
}

TEST(ModelFile, RefusesEveryTruncationAndEveryChangedByte) {
  const std::string bytes = small_model().serialize();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_THAT([&] { ModelFile::parse(bytes.substr(0, i)); }, fails_with(ErrorCode::bad_model, ""))
        << i;
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_THAT([&] { ModelFile::parse(changed); }, fails_with(ErrorCode::bad_model, "")) << i;
  }
}

TEST(ModelFile, ANewerFormatAsksForAnUpdate) {
  std::string bytes = small_model().serialize();
  ++bytes[bytes.find("\"facesr_format\":") + 17];
  EXPECT_THAT([&] { ModelFile::parse(bytes); }, fails_with(ErrorCode::bad_model, "update facesr"));
}

TEST(ModelFile, ANetworkInAnEarlierFormatGivesThePictureThatItsReleaseGave) {
  const Image photo = sample("tiny.png");
  for (const int format : {1, 2}) {
    const std::string stem = FACESR_SOURCE_DIR "/tests/data/format-" + std::to_string(format);
    const Model model = Model::load(stem + ".safetensors");
    const Image expected = read_picture(stem + ".png");
    EXPECT_EQ(model.file().format(), format);
    for (const Model& version : {model, Model::from_bytes(model.file().serialize())}) {
      const Result result = Upscaler({.model = version, .scale = model.info().scale})(
          photo.view().crop({32, 20, 16, 16}), {.aligned = true});
      EXPECT_LE(largest_difference(result.image, expected), NetRuntime::uses_bfloat16() ? 3 : 1);
    }
  }
}

TEST(ModelFile, ArraysMustHaveTheirShapeAndBeFinite) {
  ModelFile model = small_model();
  model.put("broken", {1}, std::vector{1e9F});
  EXPECT_THAT([&] { model.floats("half", {4}); }, fails_with(ErrorCode::bad_model, "shape"));
  EXPECT_THAT([&] { model.floats("broken", {1}); }, fails_with(ErrorCode::bad_model, "finite"));
  EXPECT_THAT([&] { model.halves("broken", {1}); }, fails_with(ErrorCode::bad_model, "finite"));
}

TEST(Model, ASoundFileWithTheWrongContentsIsRefused) {
  const auto load = [](const std::string& method) {
    Upscaler({.model = Model::from_bytes(small_model(method).serialize())});
  };
  EXPECT_THAT([&] { load("patch-pairs"); }, fails_with(ErrorCode::bad_model, "lacks the array"));
  EXPECT_THAT([&] { load("future"); }, fails_with(ErrorCode::bad_model, "'future', is unknown"));
  EXPECT_THAT([] { Upscaler({.method = "anr", .model = Model::bundled("zeyde")}); },
              fails_with(ErrorCode::invalid_argument, "a model for zeyde"));
}

}  // namespace facesr
