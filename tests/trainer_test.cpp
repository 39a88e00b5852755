#include <torch/types.h>

#include "image/resample.hpp"
#include "methods/method.hpp"
#include "net/runtime.hpp"
#include "trainer/net_training.hpp"
#include "trainer/torch_network.hpp"
#include "unit/fixtures.hpp"

namespace facesr {

class BundledNetwork : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Trainer, BundledNetwork, testing::Values("net", "net-fast"));

TEST_P(BundledNetwork, GivesTheSamePictureAsTheRuntime) {
  const Model model = Model::bundled(GetParam());
  const Architecture architecture(Settings(find_method(GetParam()).options, model.info().options),
                                  4);
  TorchNetwork network(architecture, torch::kCPU);
  network.load(model.file());

  Planes low = read_planes(sample("tiny.png").view().crop({28, 12, 24, 32}));
  std::vector<torch::Tensor> channels;
  for (Plane& plane : low) channels.push_back(torch::from_blob(plane.data(), {32, 24}));
  const torch::Tensor trained =
      network.detail(torch::stack(channels).unsqueeze(0)).detach().contiguous();

  Planes detail(3, Plane::Zero(128, 96));
  NetRuntime(architecture, model.file()).add_detail(low, Plane::Ones(32, 24), detail);
  for (int c = 0; c < 3; ++c) {
    EXPECT_LT(largest_difference(detail[c], Plane::Map(trained[0][c].data_ptr<float>(), 128, 96)),
              NetRuntime::uses_bfloat16() ? 3 : 0.01);
  }
}

TEST(Trainer, LearnsAndResumesExactly) {
  std::vector<TrainingFace> pictures;
  for (Image& face : cartoon_faces(20, {48, 48})) pictures.push_back({std::move(face)});
  const Settings settings(find_method("net-fast").options,
                          {{"channels", "8"}, {"steps", "160"}, {"batch", "4"}});
  const ModelInfo info{.method = "net-fast",
                       .min_face = 4,
                       .max_face = 96,
                       .degradation = "box",
                       .options = settings.values()};

  std::vector<ModelFile> checkpoints;
  double gain = 0;
  NetTraining training{pictures, info, settings};
  training.checkpoint_interval = {};
  training.on_checkpoint = [&](const ModelFile& checkpoint, const NetTrainingStatus& status) {
    checkpoints.push_back(checkpoint);
    gain = status.validation_gain;
  };
  const std::string uninterrupted = train_network(training, Workers()).serialize();
  EXPECT_GT(gain, 1);

  const ModelFile midway = ModelFile::parse(checkpoints[89].serialize());
  training.start = &midway;
  training.resume = true;
  EXPECT_TRUE(train_network(training, Workers()).serialize() == uninterrupted);
}

}  // namespace facesr
