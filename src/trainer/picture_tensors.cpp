#include "trainer/picture_tensors.hpp"

#include "net/pixels.hpp"
#include "trainer/device.hpp"

namespace facesr {
namespace {

/// The matrix that resamples a row by multiplying it from the right.
torch::Tensor resampling_matrix(int from, int to, Kernel kernel) {
  static std::mutex mutex;
  // Never destroyed, since a GPU's memory cannot be freed once the program is ending.
  static auto& known = *new std::map<std::tuple<int, int, Kernel>, torch::Tensor>;
  const std::lock_guard lock(mutex);
  torch::Tensor& matrix = known[{from, to, kernel}];
  if (!matrix.defined()) {
    Plane weights = resampler({1, from}, {1, to}, kernel)
                        .down.down_columns(Eigen::MatrixXf::Identity(from, from).array());
    matrix = sent(staging({from, to}).copy_(torch::from_blob(weights.data(), {to, from}).t()));
  }
  return matrix;
}

/// An output's cells as pictures.
torch::Tensor detail_of(const torch::Tensor& output, std::int64_t side) {
  const auto size = output.sizes();
  return output.reshape({size[0], size[1], size[2], 3, side, side})
      .permute({0, 3, 1, 4, 2, 5})
      .reshape({size[0], 3, size[1] * side, size[2] * side});
}

}  // namespace

PictureStack::PictureStack(int count, int planes, int side)
    : staged_(staging({count, planes, side, side}).zero_()) {}

void PictureStack::put(int index, const Planes& picture) {
  float* out = staged_.data_ptr<float>() + index * staged_.stride(0);
  for (int c = 0; c < staged_.size(1); ++c)
    out = std::copy_n(picture[c % picture.size()].data(), staged_.stride(1), out);
}

torch::Tensor PictureStack::send() const { return sent(staged_); }

torch::Tensor resized(const torch::Tensor& pictures, std::int64_t side, Kernel kernel) {
  const std::int64_t from = pictures.size(3);
  if (from == side) return pictures;
  const torch::Tensor matrix =
      resampling_matrix(static_cast<int>(from), static_cast<int>(side), kernel);
  const auto resampled_and_turned = [&](const torch::Tensor& planes) {
    return cpu_operations::matrix_product(planes.contiguous().view({-1, from}), matrix)
        .view({planes.size(0), planes.size(1), -1, side})
        .mT();
  };
  return resampled_and_turned(resampled_and_turned(pictures)).contiguous();
}

MeanSquares::MeanSquares(const torch::Tensor& pictures) {
  const auto rgb = pictures.unbind(1);
  const torch::Tensor y =
      (kLumaWeights[0] * rgb[0]).add(rgb[1], kLumaWeights[1]).add(rgb[2], kLumaWeights[2]);
  const auto mean_square = [](const torch::Tensor& plane) { return plane.square().mean({1, 2}); };
  luma = mean_square(y);
  colour = 0.32 * mean_square(rgb[2] - y) + 0.51 * mean_square(rgb[0] - y);
}

std::vector<torch::Tensor> restored(const TorchNetwork& network, const Route& route,
                                    const torch::Tensor& low, const torch::Tensor& evidence) {
  const Graph& graph = route.graph;
  const std::int64_t side = low.size(3);
  std::vector<torch::Tensor> inputs;
  if (evidence.defined()) inputs.push_back(evidence);
  for (torch::Tensor copy = low; inputs.size() < graph.inputs().size();) {
    copy = resized(copy, side / graph.map(graph.inputs()[inputs.size()]).stride);
    inputs.push_back(((copy - kMidGrey) / kInputUnit).permute({0, 2, 3, 1}).contiguous());
  }

  std::vector<torch::Tensor> pictures = network.run(graph, inputs);
  // The pictures that an exit may build on, by their scale.
  std::map<int, torch::Tensor> bases{{0, low}};
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const auto [scale, base] = route.exits[i];
    const int cell = scale * graph.map(graph.outputs()[i]).stride;
    pictures[i] = resized(bases[base], side * scale).add(detail_of(pictures[i], cell), kDetailUnit);
    bases[scale] = pictures[i].detach();
  }
  return pictures;
}

}  // namespace facesr
