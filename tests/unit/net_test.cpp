#include <hwy/targets.h>

#include "fixtures.hpp"
#include "image/resample.hpp"
#include "methods/method.hpp"
#include "net/restorer.hpp"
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

/// The planes of a matrix that has a row for each pixel.
Planes planes_of(const Matrix& pixels, Size size) {
  Planes planes;
  for (const auto& channel : pixels.colwise())
    planes.emplace_back(channel.reshaped<Eigen::RowMajor>(size.height, size.width));
  return planes;
}

void expect_like_plain_graph(const NetRuntime& runtime, int index, const Graph& graph,
                             const ModelFile& model, Size size) {
  Random random(4);
  std::vector<Planes> maps(graph.map_count());
  const auto size_of_map = [&](int map) { return size / graph.map(map).stride; };
  const auto pixels_of = [&](int map, float* data) {
    return Matrix::Map(data, pixel_count(size_of_map(map)), graph.map(map).channels);
  };
  const auto fill = [&](NetRuntime::Maps inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const int map = graph.inputs()[i];
      auto pixels = pixels_of(map, inputs[i]);
      pixels = random_matrix(rows_of(pixels), columns_of(pixels), random);
      maps[map] = planes_of(pixels, size_of_map(map));
    }
    for (const Layer& layer : graph.layers())
      plain_layer(maps[layer.from], layer, model, maps[layer.to]);
  };
  runtime.run(index, size, fill, [&](NetRuntime::Maps outputs) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const int map = graph.outputs()[i];
      const Planes found = planes_of(pixels_of(map, outputs[i]), size_of_map(map));
      for (std::size_t c = 0; c < found.size(); ++c) {
        // bfloat16 keeps 8 bits of each feature.
        EXPECT_LT(largest_difference(found[c], maps[map][c]),
                  (NetRuntime::uses_bfloat16() ? 0.1 : 1e-3) * (1 + maps[map][c].abs().maxCoeff()));
      }
    }
  });
}

void expect_every_route_like_a_plain_graph(std::string_view method, const Settings::Values& shape) {
  const std::vector<Graph> graphs =
      graphs_of(Restorer(Settings(find_method(method).options, shape), 4).routes());
  std::vector<Layer> layers;
  for (const Graph& graph : graphs) std::ranges::copy(graph.layers(), std::back_inserter(layers));
  const ModelFile model = random_weights(layers);
  const NetRuntime runtime(graphs, model);
  for (const Size cells : {Size{1, 2}, Size{2, 1}, Size{1, 2}}) {
    for (int i = 0; i < std::ssize(graphs); ++i) {
      SCOPED_TRACE(graphs[i].layers().back().name);
      expect_like_plain_graph(runtime, i, graphs[i], model, cells * graphs[i].granule());
    }
  }
}

void expect_like_plain_layer(const Layer& layer, Size size) {
  Random random(3);
  const ModelFile model = random_weights({&layer, 1});
  const Matrix pixels = random_matrix(size.width * size.height, layer.inputs, random);
  Matrix result = random_matrix(size.width * size.height, layer.written(), random);
  Planes expected = planes_of(result, size);
  plain_layer(planes_of(pixels, size), layer, model, expected);

  std::vector<float> scratch(WinogradConvolution::scratch_bytes() / sizeof(float));
  WinogradConvolution(layer, model.floats("layer.weight", layer.weight_shape()).data(),
                      model.floats("layer.bias", {layer.outputs}).data())
      .run(pixels.data(), size, 1, result.data(), scratch.data());
  const Planes found = planes_of(result, size);
  for (int c = 0; c < layer.written(); ++c)
    EXPECT_LT(largest_difference(found[c], expected[c]), 2e-4);
}

}  // namespace

TEST(NetRuntime, MatchesAPlainTwinOnEveryRouteAtSizesInAnyOrder) {
  expect_every_route_like_a_plain_graph("net-fast", {});
  expect_every_route_like_a_plain_graph("net", {{"channels", "8"},
                                                {"blocks", "2"},
                                                {"branch-blocks", "2"},
                                                {"deep-blocks", "1"},
                                                {"deep-channels", "16"}});
}

TEST(NetRuntime, MatchesAPlainTwinAtWidthsThatOnlyOneDnnTakes) {
  for (const char* activation : {"relu", "gate"}) {
    SCOPED_TRACE(activation);
    expect_every_route_like_a_plain_graph("net-fast",
                                          {{"channels", "5"}, {"activation", activation}});
  }
}

TEST(Restorer, HandsAFaceFromLevelToLevelWithoutAJump) {
  const Restorer design(Settings(find_method("net").options, {}), 4);
  float before = 0;
  for (int step = 0; step < 900; ++step) {
    const auto [level, share] = design.level_for(5 * std::pow(1.005F, static_cast<float>(step)));
    const float now = static_cast<float>(level) + share;
    EXPECT_GE(now, before);
    EXPECT_LT(now, before + 0.06F);
    before = now;
  }
  EXPECT_EQ(before, design.top_level());
}

TEST(Winograd, MatchesPlainConvolutionOnEveryInstructionSet) {
  using enum Layer::Write;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const Layer::Write write : {replace, rectify, gate, add}) {
      for (const Size size : {Size{1, 1}, Size{6, 9}, Size{27, 18}})
        expect_like_plain_layer({"layer", 0, 1, 8, 32, 3, 1, write}, size);
    }
    // Each is cut into blocks of registers in another way.
    for (const int outputs : {16, 48, 64, 80, 112})
      expect_like_plain_layer({"layer", 0, 1, 48, outputs, 3, 1, gate}, {9, 6});
    expect_like_plain_layer({"layer", 0, 1, 8, 384, 3, 1, gate}, {14, 10});
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(NetRuntime, NothingOutsideTheReachMatters) {
  const Model model = Model::bundled("net-fast");
  const MethodSpec& spec = find_method("net-fast");
  const auto method = spec.load(model.file(), Settings(spec.options, model.info().options));
  for (const int scale : {1, 2, 4}) {
    Random random(1);
    Plane plane = random_plane({96, 8}, random);
    const Plane before = method->enlarge({plane}, scale, {})[0];
    plane.rightCols(48) = 0;
    const Plane change = (method->enlarge({plane}, scale, {})[0] - before).abs();
    const int zoom = width_of(change) / 96, reach = method->reach(scale);
    EXPECT_LT(change.leftCols(zoom * (48 - reach)).maxCoeff(), 0.005) << scale;
    EXPECT_GT(change.leftCols(zoom * (48 - reach / 2)).maxCoeff(), 0.05) << scale;
  }
}

}  // namespace facesr
