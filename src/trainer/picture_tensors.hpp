#pragma once

#include "image/resample.hpp"
#include "net/restorer.hpp"
#include "trainer/torch_network.hpp"

/// Square pictures on the training device, in grey levels, shaped (picture, colour, row, column).
namespace facesr {

/// Gathers pictures of one size for the device. Those that are never put are zero.
class PictureStack {
 public:
  PictureStack(int count, int planes, int side);

  /// A grey picture fills every plane.
  void put(int index, const Planes& picture);
  torch::Tensor send() const;

 private:
  torch::Tensor staged_;
};

/// As `resize`. It is not differentiable.
torch::Tensor resized(const torch::Tensor& pictures, std::int64_t side,
                      Kernel kernel = Kernel::bicubic);

/// Of each picture: in luma, and in the two colour differences together.
struct MeanSquares {
  explicit MeanSquares(const torch::Tensor& pictures);

  torch::Tensor luma;
  torch::Tensor colour;
};

/// The pictures at each of a route's exits. A fusing route also takes `evidence`.
std::vector<torch::Tensor> restored(const TorchNetwork& network, const Route& route,
                                    const torch::Tensor& low, const torch::Tensor& evidence = {});

}  // namespace facesr
