#include <hwy/targets.h>

#include "fixtures.hpp"
#include "image/resample.hpp"
#include "methods/method.hpp"
#include "net/runtime.hpp"
#include "net/winograd.hpp"

namespace facesr {
namespace {

Planes plain_convolution(const Planes& input, const Layer& layer, const ModelFile& model) {
  const std::vector<float> weights = model.floats(layer.name + ".weight", layer.weight_shape());
  const Size size = size_of(input[0]) / layer.stride;
  const int pad = layer.padding();
  const float* weight = weights.data();
  Planes output;
  for (const float bias : model.floats(layer.name + ".bias", {layer.outputs})) {
    Plane& sum = output.emplace_back(Plane::Constant(size.height, size.width, bias));
    for (const Plane& channel : input) {
      Plane padded = Plane::Zero(channel.rows() + 2 * pad, channel.cols() + 2 * pad);
      padded.block(pad, pad, channel.rows(), channel.cols()) = channel;
      for (int tap = 0; tap < layer.kernel * layer.kernel; ++tap) {
        sum += *weight++ * padded(Eigen::seqN(tap / layer.kernel, size.height, layer.stride),
                                  Eigen::seqN(tap % layer.kernel, size.width, layer.stride));
      }
    }
  }
  return output;
}

/// Adds `plane` to the pixels of `target` that lie at `place` within each block of `side`.
void add_interleaved(const Plane& plane, int side, int place, Plane& target) {
  target(Eigen::seqN(place / side, plane.rows(), side),
         Eigen::seqN(place % side, plane.cols(), side)) += plane;
}

void plain_layer(const Planes& input, const Layer& layer, const ModelFile& model, Planes& target) {
  using enum Layer::Write;
  const Planes result = plain_convolution(input, layer, model);
  if (layer.write != add && layer.write != unfold_and_add) target.resize(layer.written());
  const int channels = static_cast<int>(target.size());
  for (int c = 0; c < layer.written(); ++c) {
    if (layer.write == replace) target[c] = result[c];
    if (layer.write == rectify) target[c] = result[c].max(0.F);
    if (layer.write == gate)
      target[c] = result[c] * result[c + channels] / (1 + result[c + channels].abs());
    if (layer.write == add) target[c] += result[c];
    if (layer.write == unfold_and_add)
      add_interleaved(result[c], 2, c / channels, target[c % channels]);
  }
}

Planes plain_network(const Planes& low, const Architecture& architecture, const ModelFile& model) {
  std::array<Planes, kBufferCount> buffers;
  buffers[kInput] = map_planes(low, [](const Plane& plane) -> Plane {
    return (plane - Architecture::kMidGrey) / Architecture::kInputUnit;
  });
  for (const Layer& layer : architecture.layers)
    plain_layer(buffers[layer.from], layer, model, buffers[layer.to]);
  Planes high = interpolate(low, 4);
  for (int c = 0; c < 48; ++c)
    add_interleaved(Architecture::kDetailUnit * buffers[kOutput][c], 4, c % 16, high[c / 16]);
  return high;
}

ModelFile random_weights(std::span<const Layer> layers) {
  Random random(2);
  ModelFile model({.method = "net"});
  for (const Layer& layer : layers) {
    const int taps = layer.inputs * layer.kernel * layer.kernel;
    const Matrix weights = random_matrix(layer.outputs, taps, random) / std::sqrt(2 * taps);
    model.put(layer.name + ".weight", layer.weight_shape(), values_of(weights));
    model.put(layer.name + ".bias", {layer.outputs},
              values_of(random_matrix(1, layer.outputs, random)));
  }
  return model;
}

void expect_like_plain_network(const Architecture& architecture, const ModelFile& model) {
  const NetRuntime runtime(architecture, model);
  const Image photo = sample("tiny.png");
  for (const Rect area : {Rect{32, 20, 8, 12}, Rect{28, 12, 24, 32}, Rect{100, 24, 8, 12}}) {
    const Planes low = read_planes(photo.view().crop(area));
    Planes high = interpolate(low, 4);
    runtime.add_detail(low, Plane::Ones(area.height, area.width), high);
    const Planes expected = plain_network(low, architecture, model);
    // bfloat16 keeps 8 bits of each feature.
    for (int c = 0; c < 3; ++c)
      EXPECT_LT(largest_difference(high[c], expected[c]), NetRuntime::uses_bfloat16() ? 3 : 0.01);
  }
}

/// The planes of a matrix that has a row for each pixel.
Planes planes_of(const Matrix& pixels, Size size) {
  Planes planes;
  for (const auto& channel : pixels.colwise())
    planes.emplace_back(channel.reshaped<Eigen::RowMajor>(size.height, size.width));
  return planes;
}

void expect_like_plain_layer(const Layer& layer, Size size) {
  Random random(3);
  const ModelFile model = random_weights({&layer, 1});
  const Matrix pixels = random_matrix(size.width * size.height, layer.inputs, random);
  Matrix result = random_matrix(size.width * size.height, layer.written(), random);
  Planes expected = planes_of(result, size);
  plain_layer(planes_of(pixels, size), layer, model, expected);

  std::vector<float> scratch(WinogradConvolution::scratch_bytes() / sizeof(float));
  WinogradConvolution(layer, model.floats("layer.weight", layer.weight_shape()),
                      model.floats("layer.bias", {layer.outputs}))
      .run(pixels.data(), size, result.data(), scratch.data());
  const Planes found = planes_of(result, size);
  for (int c = 0; c < layer.written(); ++c)
    EXPECT_LT(largest_difference(found[c], expected[c]), 2e-4);
}

}  // namespace

TEST(NetRuntime, MatchesAPlainTwinAtSizesInAnyOrder) {
  const Model model = Model::bundled("net-fast");
  expect_like_plain_network({Settings(find_method("net-fast").options, model.info().options), 4},
                            model.file());
}

TEST(NetRuntime, MatchesAPlainTwinAtWidthsThatOnlyOneDnnTakes) {
  for (const char* activation : {"relu", "gate"}) {
    SCOPED_TRACE(activation);
    const Architecture architecture(
        Settings(find_method("net-fast").options, {{"channels", "5"}, {"activation", activation}}),
        4);
    expect_like_plain_network(architecture, random_weights(architecture.layers));
  }
}

TEST(Winograd, MatchesPlainConvolutionOnEveryInstructionSet) {
  using enum Layer::Write;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const Layer::Write write : {replace, rectify, gate, add}) {
      for (const Size size : {Size{1, 1}, Size{6, 9}, Size{27, 18}})
        expect_like_plain_layer({"layer", kTrunk, kTrunkHidden, 8, 32, 3, 1, write}, size);
    }
    expect_like_plain_layer({"layer", kTrunk, kTrunkHidden, 8, 384, 3, 1, gate}, {14, 10});
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(NetRuntime, NothingOutsideTheReceptiveRadiusMatters) {
  const Model model = Model::bundled("net-fast");
  const auto method =
      find_method("net-fast")
          .load(model.file(), Settings(find_method("net-fast").options, model.info().options));
  Random random(1);
  Plane plane = random_plane({48, 8}, random);
  const Plane before = method->enlarge({plane}, {})[0];
  plane.rightCols(24) = 0;
  const Plane after = method->enlarge({plane}, {})[0];
  EXPECT_LT((after - before).leftCols(4 * (24 - method->reach())).abs().maxCoeff(), 0.005);
  EXPECT_GT((after - before).leftCols(4 * (28 - method->reach())).abs().maxCoeff(), 0.05);
}

}  // namespace facesr
