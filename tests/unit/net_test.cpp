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

Planes plain_network(const Planes& low, const Architecture& architecture, const ModelFile& model) {
  std::array<Planes, kBufferCount> buffers;
  buffers[kInput] = map_planes(low, [](const Plane& plane) -> Plane {
    return (plane - Architecture::kMidGrey) / Architecture::kInputUnit;
  });
  for (const Layer& layer : architecture.layers) {
    const Planes result = plain_convolution(buffers[layer.from], layer, model);
    Planes& target = buffers[layer.to];
    if (layer.write == Layer::Write::replace || layer.write == Layer::Write::rectify)
      target = result;
    for (int c = 0; c < layer.outputs; ++c) {
      const int channels = static_cast<int>(target.size());
      if (layer.write == Layer::Write::rectify) target[c] = target[c].max(0.F);
      if (layer.write == Layer::Write::add) target[c] += result[c];
      if (layer.write == Layer::Write::unfold_and_add)
        add_interleaved(result[c], 2, c / channels, target[c % channels]);
    }
  }
  Planes high = interpolate(low, 4);
  for (int c = 0; c < 48; ++c)
    add_interleaved(Architecture::kDetailUnit * buffers[kOutput][c], 4, c % 16, high[c / 16]);
  return high;
}

}  // namespace

TEST(NetRuntime, MatchesAPlainTwinAtSizesInAnyOrder) {
  const Model model = Model::bundled("net-fast");
  const Architecture architecture(Settings(find_method("net-fast").options, model.info().options),
                                  4);
  const NetRuntime runtime(architecture, model.file());
  const Image photo = sample("tiny.png");
  for (const Rect area : {Rect{32, 20, 8, 12}, Rect{28, 12, 24, 32}, Rect{100, 24, 8, 12}}) {
    const Planes low = read_planes(photo.view().crop(area));
    Planes high = interpolate(low, 4);
    runtime.add_detail(low, Plane::Ones(area.height, area.width), high);
    const Planes expected = plain_network(low, architecture, model.file());
    // bfloat16 keeps 8 bits of each feature.
    for (int c = 0; c < 3; ++c)
      EXPECT_LT(largest_difference(high[c], expected[c]), NetRuntime::uses_bfloat16() ? 3 : 0.01);
  }
}

TEST(Winograd, MatchesPlainConvolutionOnEveryInstructionSet) {
  Random random(2);
  const Layer layer{"layer", kTrunk, kTrunkHidden, 8, 32, 3, 1, Layer::Write::replace};
  ModelFile model({.method = "net"});
  model.put("layer.weight", layer.weight_shape(), values_of(random_matrix(32, 72, random)));
  model.put("layer.bias", {32}, values_of(random_matrix(1, 32, random)));
  const WinogradConvolution convolution(layer, model.floats("layer.weight", layer.weight_shape()),
                                        model.floats("layer.bias", {32}));
  std::vector<float> scratch(convolution.scratch_bytes() / sizeof(float));
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const Size size : {Size{1, 1}, Size{6, 9}, Size{27, 18}}) {
      const Matrix pixels = random_matrix(size.width * size.height, 8, random);
      Planes input;
      for (const auto& channel : pixels.colwise())
        input.emplace_back(channel.reshaped<Eigen::RowMajor>(size.height, size.width));
      const Planes expected = plain_convolution(input, layer, model);
      Matrix result(pixels.rows(), 32);
      convolution.run(pixels.data(), size, result.data(), scratch.data());
      for (int c = 0; c < 32; ++c) {
        EXPECT_LT(
            largest_difference(result.col(c).reshaped<Eigen::RowMajor>(size.height, size.width),
                               expected[c]),
            1e-3)
            << hwy::TargetName(target);
      }
    }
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
