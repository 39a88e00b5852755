#include "h264.hpp"

#include <cstdint>
// It needs those types first.
#include <x264.h>

#include <memory>

#include "base/fail.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

using Samples = Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// BT.601's studio range.
constexpr float kBlack = 16, kNeutral = 128;
constexpr float kLumaGain = 219.F / 255, kBlueGain = 0.4957F, kRedGain = 0.6265F;

std::array<Samples, 3> to_yuv(const Planes& rgb) {
  const auto bytes = [](const Plane& plane) -> Samples {
    return plane.round().max(0.F).min(255.F).cast<std::uint8_t>();
  };
  const Plane y = luma(rgb);
  const SeparableFilter halve = resampler(size_of(y), size_of(y) / 2);
  return {bytes(kBlack + kLumaGain * y), bytes(kNeutral + kBlueGain * halve(Plane(rgb.back() - y))),
          bytes(kNeutral + kRedGain * halve(Plane(rgb.front() - y)))};
}

/// The encoder keeps its two colour planes interleaved.
Planes to_rgb(const x264_image_t& image, Size size, Kernel kernel) {
  const auto plane = [&](int index, int first, int step) -> Plane {
    const Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic> stride(image.i_stride[index], step);
    return Samples::Map(image.plane[index] + first, size.height / step, size.width / step, stride)
        .cast<float>();
  };
  const Plane y = (plane(0, 0, 1) - kBlack) / kLumaGain;
  const Plane blue = y + resize(Plane(plane(1, 0, 2) - kNeutral), size, kernel) / kBlueGain;
  const Plane red = y + resize(Plane(plane(1, 1, 2) - kNeutral), size, kernel) / kRedGain;
  return {red, (y - kLumaWeights[0] * red - kLumaWeights[2] * blue) / kLumaWeights[1], blue};
}

auto open_encoder(Size size, Random& random) {
  x264_param_t settings;
  x264_param_default_preset(&settings, random.one_of({"veryfast", "medium"}), nullptr);
  settings.i_width = size.width;
  settings.i_height = size.height;
  settings.i_threads = 1;
  settings.i_log_level = X264_LOG_NONE;
  settings.b_full_recon = 1;  // So that no decoder is needed.
  settings.i_bframe = random.one_of({0, 3, 3});
  settings.rc.i_rc_method = X264_RC_CQP;
  settings.rc.i_qp_constant = 13 + random.below(11) + random.below(14);
  settings.rc.f_ip_factor = random.uniform(1, 1.4F);
  return std::unique_ptr<x264_t, void (*)(x264_t*)>(x264_encoder_open(&settings),
                                                    x264_encoder_close);
}

}  // namespace

void through_h264(std::vector<Planes>& frames, Random& random) {
  // The picture lies anywhere on the grid of blocks.
  const Size size = size_of(frames[0][0]);
  const int x = 2 * random.below(4), y = 2 * random.below(4);
  const Size padded{size.width + x, size.height + y};
  const Kernel kernel = random.one_of({Kernel::nearest, Kernel::linear, Kernel::bicubic});
  const auto encoder = open_encoder(padded, random);
  require(encoder != nullptr, "x264 cannot encode {}x{} frames", padded.width, padded.height);

  const auto encode = [&](x264_picture_t* picture) {
    x264_nal_t* units = nullptr;
    int count = 0;
    x264_picture_t shown;
    if (x264_encoder_encode(encoder.get(), &units, &count, picture, &shown) <= 0) return;
    Planes& frame = frames[shown.i_pts];
    const bool grey = frame.size() == 1;
    frame = crop_replicating(to_rgb(shown.img, padded, kernel), {x, y, size.width, size.height});
    if (grey) frame = {luma(frame)};
  };
  for (int index = 0; index < std::ssize(frames); ++index) {
    auto planes = to_yuv(crop_replicating(frames[index], {-x, -y, padded.width, padded.height}));
    x264_picture_t picture;
    x264_picture_init(&picture);
    picture.i_pts = index;
    picture.img.i_csp = X264_CSP_I420;
    for (Samples& plane : planes) {
      picture.img.i_stride[picture.img.i_plane] = static_cast<int>(plane.cols());
      picture.img.plane[picture.img.i_plane++] = plane.data();
    }
    encode(&picture);
  }
  while (x264_encoder_delayed_frames(encoder.get()) > 0) encode(nullptr);
}

}  // namespace facesr
