#include <hwy/targets.h>
#include <torch/csrc/autograd/autograd.h>

#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "face/face_network.hpp"
#include "image/opencv.hpp"
#include "methods/method.hpp"
#include "net/fusing_network.hpp"
#include "pipeline/frame_stack.hpp"
#include "trainer/detection_task.hpp"
#include "trainer/fusion_task.hpp"
#include "trainer/natural_task.hpp"
#include "trainer/net_training.hpp"
#include "trainer/picture_tensors.hpp"
#include "trainer/supply.hpp"
#include "unit/fixtures.hpp"

namespace facesr {
namespace {

using torch::Tensor;

std::vector<Tensor> random_inputs(const Graph& graph, int count, Size size) {
  std::vector<Tensor> inputs;
  for (const int map : graph.inputs()) {
    const auto [channels, stride] = graph.map(map);
    inputs.push_back(0.3 *
                     torch::randn({count, size.height / stride, size.width / stride, channels}));
  }
  return inputs;
}

float relative_difference(const Tensor& found, const Tensor& expected) {
  return ((found - expected).abs().max() / expected.abs().max()).item<float>();
}

/// The outputs, and then the gradient of every parameter that they depend on.
std::vector<Tensor> results_of(const TorchNetwork& network, const Graph& graph, bool portable) {
  torch::manual_seed(1);
  std::vector<Tensor> results =
      network.run(graph, random_inputs(graph, 3, Size{3, 5} * graph.granule()), portable);
  Tensor loss = torch::zeros({});
  for (const Tensor& output : results) loss = loss + (output * torch::randn(output.sizes())).sum();
  std::vector<Tensor> values;
  for (const auto& parameter : network.parameters()) values.push_back(parameter.value);
  for (const Tensor& gradient : torch::autograd::grad({loss}, values, {}, {}, false, true)) {
    if (gradient.defined()) results.push_back(gradient);
  }
  return results;
}

Tensor tensor_of(const Planes& picture) {
  PictureStack stack(1, static_cast<int>(picture.size()), width_of(picture[0]));
  stack.put(0, picture);
  return stack.send();
}

void uncompressed(std::vector<Planes>& /*frames*/, Random& /*random*/) {}

std::vector<TrainingFace> cartoons() {
  std::vector<TrainingFace> pictures;
  for (Image& face : cartoon_faces(20, {96, 96})) pictures.push_back({std::move(face)});
  return pictures;
}

/// Dark noise, with one white square for a face.
std::vector<LabelledPicture> squares() {
  std::vector<LabelledPicture> pictures;
  Random random(0);
  for (int i = 0; i < 20; ++i) {
    Planes planes(3, random_plane({160, 160}, random) / 4);
    const Rect square{20 + 4 * i, 30, 24, 24};
    for (Plane& plane : planes) part(plane, square) = 255;
    const Box box = as_box(square);
    pictures.emplace_back(to_image(planes), std::vector<Face>{{box, 1, typical_landmarks(box)}},
                          true);
  }
  return pictures;
}

}  // namespace

class BundledNetwork : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Trainer, BundledNetwork, testing::Values("net", "net-fast", "natural"));

TEST_P(BundledNetwork, GivesTheSameOutputsAsTheRuntimeOnEveryRoute) {
  const Model model = Model::bundled(GetParam());
  const std::vector<Graph> graphs = graphs_of(
      Restorer(Settings(find_method(GetParam()).options, model.info().options), 4).routes());
  TorchNetwork network(graphs, torch::kCPU);
  network.load(model.file());
  const NetRuntime runtime(graphs, model.file());
  torch::manual_seed(1);
  for (int index = 0; index < std::ssize(graphs); ++index) {
    const Size size = Size{2, 3} * graphs[index].granule();
    const std::vector<Tensor> inputs = random_inputs(graphs[index], 1, size);
    const std::vector<Tensor> trained = network.run(graphs[index], inputs);
    const auto fill = [&](NetRuntime::Maps maps) {
      for (std::size_t i = 0; i < maps.size(); ++i)
        torch::from_blob(maps[i], inputs[i].sizes()).copy_(inputs[i]);
    };
    runtime.run(index, size, fill, [&](NetRuntime::Maps maps) {
      for (std::size_t i = 0; i < maps.size(); ++i) {
        EXPECT_LT(relative_difference(torch::from_blob(maps[i], trained[i].sizes()), trained[i]),
                  NetRuntime::uses_bfloat16() ? 0.2 : 0.003);
      }
    });
  }
}

TEST(Trainer, OurOperationsHaveLibtorchsValuesAndGradientsOnEveryInstructionSet) {
  for (const char* channels : {"5", "16"}) {
    const Settings settings(find_method("net").options, {{"channels", channels},
                                                         {"blocks", "1"},
                                                         {"branch-blocks", "1"},
                                                         {"deep-blocks", "1"},
                                                         {"deep-channels", "32"}});
    const Graph graph = Restorer(settings, 4).route_with_side_exits(1, 2).graph;
    const TorchNetwork network({&graph, 1}, torch::kCPU);
    for (const auto& parameter : network.parameters()) parameter.value.detach().normal_(0, 0.07);
    const std::vector<Tensor> expected = results_of(network, graph, true);
    ASSERT_EQ(expected.size(), 2 + network.parameters().size());
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const std::vector<Tensor> found = results_of(network, graph, false);
      for (std::size_t i = 0; i < expected.size(); ++i)
        EXPECT_LT(relative_difference(found[i], expected[i]), 1e-3) << hwy::TargetName(target) << i;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Trainer, LearnsAndResumesExactlyOnAnyThreadsAndInAnyOrderOfPictures) {
  std::vector<TrainingFace> pictures = cartoons();
  const Settings settings(
      find_method("net-fast").options,
      {{"channels", "8"}, {"steps", "160"}, {"batch", "17"}, {"repeats", "2"}, {"rate", "0.02"}});
  const ModelInfo info{.method = "net-fast",
                       .min_face = 4,
                       .max_face = 96,
                       .degradation = "box",
                       .options = settings.values()};

  std::optional<ModelFile> midway;
  NetTraining training{.info = info, .settings = settings, .checkpoint_interval = {}};
  const RestorationTask task(pictures, info, settings);
  // Validating at every step would be slow.
  struct Quiet : Task {
    explicit Quiet(const Task& task) : task(task) {}
    std::vector<Graph> graphs() const override { return task.graphs(); }
    Exercise draw(std::int64_t number, Random& random) const override {
      return task.draw(number, random);
    }
    std::string validate(const TorchNetwork&, const Workers&) const override { return {}; }
    const Task& task;
  };
  training.on_checkpoint = [&](const ModelFile& checkpoint, const NetTrainingStatus& status) {
    if (status.steps == 130) midway = ModelFile::parse(checkpoint.serialize());
  };
  const Model model =
      Model::from_bytes(train_network(Quiet(task), training, Workers(2)).serialize());
  const Image truth = cartoon_face({96, 96}, 1000), low = degrade(truth, "box");
  const auto psnr = [&](const UpscalerOptions& options) {
    return score(truth, Upscaler(options)(low, {.aligned = true}).image).psnr;
  };
  EXPECT_GT(psnr({.model = model}), psnr({.method = "bicubic"}) + 1);

  std::vector<TrainingFace> reversed = cartoons();
  std::ranges::reverse(reversed);
  training.on_checkpoint = {};
  training.start = &midway.value();
  training.resume = true;
  EXPECT_TRUE(
      train_network(RestorationTask(reversed, info, settings), training, Workers(1)).serialize() ==
      model.bytes());
}

TEST(Trainer, ANetworkOfAnotherScaleLearnsAndServesEveryScale) {
  const std::vector<TrainingFace> pictures = cartoons();
  const Settings settings(find_method("net-fast").options,
                          {{"channels", "8"}, {"steps", "160"}, {"batch", "6"}, {"rate", "0.02"}});
  const ModelInfo info{.method = "net-fast",
                       .scale = 3,
                       .frame = {96, 96},
                       .min_face = 4,
                       .max_face = 96,
                       .degradation = "box",
                       .options = settings.values()};
  const Model model =
      Model::from_bytes(train_network(RestorationTask(pictures, info, settings),
                                      {.info = info, .settings = settings}, Workers())
                            .serialize());
  const Image truth = cartoon_face({96, 96}, 1000), low = degrade(truth, "box", 3);
  EXPECT_GT(score(truth, enlarged(low, {.model = model, .scale = 3}, {.aligned = true})).psnr,
            score(truth, enlarged(low, {.method = "bicubic", .scale = 3})).psnr + 1);
  for (const int scale : {1, 2, 4})
    EXPECT_EQ(enlarged(low, {.model = model, .scale = scale}).size(), low.size() * scale);
}

TEST(PictureTensors, AreResizedAsPlanesAre) {
  Random random(0);
  const Planes picture{random_plane({24, 24}, random), random_plane({24, 24}, random)};
  for (const auto& [side, kernel] : {std::pair{96, Kernel::bicubic}, {6, Kernel::lanczos}}) {
    EXPECT_LT(relative_difference(resized(tensor_of(picture), side, kernel),
                                  tensor_of(resize(picture, {side, side}, kernel))),
              1e-5);
  }
}

TEST(Supply, GivesTheSameDrawsOnAnyThreadsAndRepeatsThemFarApart) {
  struct Counting : Task {
    std::vector<Graph> graphs() const override { return {}; }
    Exercise draw(std::int64_t number, Random& random) const override {
      ++draws;
      const std::int64_t mark = 1000 * number + random.below(1000);
      return [mark](const TorchNetwork&, double, Random&) { return torch::tensor(mark); };
    }
    std::string validate(const TorchNetwork&, const Workers&) const override { return {}; }
    mutable std::atomic<int> draws = 0;
  };
  const Counting lazily, ahead;
  Supply lazy(lazily, 1, 3, 0), eager(ahead, 1, 3, 2);
  const TorchNetwork network({}, torch::kCPU);
  Random random(0);
  std::map<int, std::vector<int>> uses;
  for (int part = 0; part < 1200; ++part) {
    const int mark = lazy.for_part(part).get()(network, 0, random).item<int>();
    ASSERT_EQ(eager.for_part(part).get()(network, 0, random).item<int>(), mark);
    uses[mark / 1000].push_back(part);
  }
  EXPECT_EQ(lazily.draws, 400);
  for (int number = 130; number < 270; ++number) {
    ASSERT_EQ(uses[number].size(), 3);
    EXPECT_GT(uses[number][1] - uses[number][0], 100);
  }
}

TEST(FusionTask, FusesAsTheRuntimeDoesAndIgnoresEmptyPlaces) {
  const Model model = Model::bundled("fusion");
  const Settings settings(find_method("net").options, model.info().options);
  const FusionTask task(cartoons(), {.method = "net", .degradation = "wild"}, settings,
                        uncompressed);
  TorchNetwork network(task.graphs(), torch::kCPU);
  network.load(model.file());
  const FusingNetwork runtime(settings, model.file());
  const Planes scene = read_planes(sample("astronaut.jpg").view().crop({96, 48, 128, 128}));
  const Rect all{0, 0, 32, 32};
  for (const int level : {0, 1}) {
    Random random(level);
    const Footage footage(scene, scene, {5, 2, 4, 90}, uncompressed, random);
    const FrameStack stack({footage.frames.begin(), footage.frames.end()}, 2, all, all, Workers());
    ASSERT_FALSE(stack.helpers().empty());
    PictureStack cues(6, fusion_design::kCues, 32);
    for (const int helper : stack.helpers()) cues.put(helper, stack.cues(helper));
    const Planes low = read_planes(footage.frames[2]);
    const Tensor evidence = FusionTask::evidence(
        network, level, cues.send().permute({0, 2, 3, 1}).contiguous().unsqueeze(0));
    const Tensor trained =
        restored(network, Restorer(settings, 4, true).route(level, 4), tensor_of(low), evidence)
            .back();
    const Planes run = runtime.fuse(low, 4, static_cast<float>(30 << level), stack.helpers(),
                                    std::bind_front(&FrameStack::cues, &stack), Workers(2));
    EXPECT_LT((tensor_of(run) - trained).abs().mean().item<float>(),
              NetRuntime::uses_bfloat16() ? 0.6 : 0.02);
  }
}

TEST(NaturalTask, HoldsAShallowerLearnerToTheWholeFaithfulNetwork) {
  const Model faithful = Model::bundled("net-fast");
  Settings::Values options{{"branch-blocks", "1"}, {"batch", "1"}, {"parts", "1"}};
  options.insert_range(faithful.info().options);
  const Settings settings(find_method("natural").options, options);
  const ModelInfo info{.method = "natural", .degradation = "cctv", .options = settings.values()};
  const std::vector<TrainingFace> pictures = cartoons();
  const auto loss_beside = [&](const ModelFile& anchor) {
    const NaturalTask task(pictures, info, settings, anchor, std::nullopt);
    torch::manual_seed(1);
    const TorchNetwork learner(task.graphs(), torch::kCPU, task.aids());
    Random random(0);
    return task.draw(0, random)(learner, 0, random).item<float>();
  };
  // Without the block that the learner lacks.
  ModelFile cut(faithful.info());
  TorchNetwork shallow(graphs_of(Restorer(settings, 4).routes()), torch::kCPU);
  shallow.load(faithful.file());
  shallow.store(cut, Precision::single);
  EXPECT_GT(std::abs(loss_beside(faithful.file()) - loss_beside(cut)), 0.001);
}

TEST(NaturalTask, AddsFineDetailKeepsTheCoarseAndDropsItsCritic) {
  const Model faithful = Model::bundled("net-fast");
  Settings::Values options{{"steps", "120"}, {"batch", "2"},    {"parts", "2"},
                           {"repeats", "1"}, {"rate", "0.004"}, {"adversarial", "0.1"}};
  options.insert_range(faithful.info().options);
  const Settings settings(find_method("natural").options, options);
  const ModelInfo info{.method = "natural",
                       .min_face = 4,
                       .max_face = 96,
                       .degradation = "cctv",
                       .options = settings.values()};
  const std::vector<TrainingFace> pictures = cartoons();
  const ModelFile model =
      train_network(NaturalTask(pictures, info, settings, faithful.file(), std::nullopt),
                    {.info = info, .settings = settings, .start = &faithful.file()}, Workers(2));
  EXPECT_EQ(model.parameter_count(), faithful.file().parameter_count());

  const Image low = degrade(cartoon_face({96, 96}, 1000), "cctv");
  const Image before = enlarged(low, {.model = faithful}, {.aligned = true});
  const Image after =
      enlarged(low, {.model = Model::from_bytes(model.serialize())}, {.aligned = true});
  const auto fine_detail = [](const Image& picture) {
    const Plane grey = luma(read_planes(picture));
    return (grey - gaussian_blur(grey, 1)).square().mean();
  };
  EXPECT_GT(fine_detail(after), 1.1 * fine_detail(before));
  EXPECT_GT(score(degrade(before, "box"), degrade(after, "box")).psnr, 36);
}

TEST(Collage, LabelsLieOnWhatWasPastedAndSpotsLeadBackToIt) {
  const std::vector<LabelledPicture> pictures = squares();
  std::vector<const LabelledPicture*> all;
  all.reserve(pictures.size());
  for (const LabelledPicture& picture : pictures) all.push_back(&picture);
  const CollageSource source(all);
  Random random(0);
  int faces = 0, bright = 0, traced = 0;
  for (int i = 0; i < 60; ++i) {
    const Collage collage = source.draw({}, random);
    const Plane grey = luma(read_planes(collage.pixels));
    for (const Face& face : collage.faces) {
      if (face.score == 0) continue;
      ++faces;
      bright += part(grey, intersect(enclose(face.box), whole(size_of(grey)))).mean() > grey.mean();
      const std::optional<Spot> spot = collage.origin_of(face.box);
      traced += spot && overlap(spot->box, spot->picture->faces[0].box) > 0.6F;
    }
  }
  // The rest are partly covered.
  EXPECT_GT(faces, 100);
  EXPECT_GT(bright, 0.95 * faces);
  EXPECT_GT(traced, 0.7 * faces);
}

TEST(Trainer, TheDetectorLearnsTheSameOnAnyThreads) {
  const std::vector<LabelledPicture> pictures = squares();
  const auto trained = [&](const char* steps, int threads) {
    const Settings settings(find_method("net").options,
                            {{"steps", steps}, {"rate", "0.015"}, {"batch", "6"}, {"parts", "2"}});
    return train_network(DetectionTask(pictures, settings),
                         {.info = {.method = "detector"}, .settings = settings}, Workers(threads));
  };
  EXPECT_TRUE(trained("6", 1).serialize() == trained("6", 2).serialize());

  // So short a run learns where a face is, but not yet its size.
  const FaceNetwork scanner(trained("150", 2));
  int placed = 0;
  for (const LabelledPicture& one : pictures) {
    const auto faces = scanner.candidates(as_mat(one.picture), 0.1F);
    const auto best = std::ranges::max_element(faces, {}, &Face::score);
    placed += best != faces.end() &&
              shared_area(box_around(centre_of(best->box), 1, 1), one.faces[0].box) > 0;
  }
  EXPECT_GE(placed, 15);
}

}  // namespace facesr
