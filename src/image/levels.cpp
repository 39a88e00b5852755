#include "image/levels.hpp"

#include <Eigen/QR>

#include "image/resample.hpp"

namespace facesr {
namespace {

using Colours = Eigen::Array<float, Eigen::Dynamic, 3>;

/// This share of a picture may clip at each end, so that specks and lamps do not set the range.
constexpr float kClipped = 0.003F;
/// In grey levels. Stretching less than this would show only noise.
constexpr float kNarrowestRange = 16;
/// A channel's black and white points may lie this share of the range inside the picture's. More
/// is likelier the subject's own colour than a cast.
constexpr float kLargestCast = 0.3F;
/// A picture whose median stays below this share of white is lifted toward it, down to this gamma.
constexpr float kDarkestMedian = 0.3F;
constexpr float kLeastGamma = 0.55F;

/// The visible pixels of evenly spaced rows, averaged in short runs to quieten noise.
Colours sample_of(const ImageView& image) {
  constexpr int kSide = 192;
  const Size size{std::clamp(image.width() / 2, 1, kSide), 1};
  const SeparableFilter average = resampler({image.width(), 1}, size, Kernel::nearest);
  const int rows = std::min(image.height(), kSide);
  Colours colours(rows * size.width, 3);
  int count = 0;
  for (int row = 0; row < rows; ++row) {
    const int y = (2 * row + 1) * image.height() / (2 * rows);
    const Planes line = average(read_planes(image.crop({0, y, image.width(), 1})));
    for (int x = 0; x < size.width; ++x) {
      if (image.has_alpha() && line.back()(x) < 250) continue;
      for (int c = 0; c < 3; ++c) colours(count, c) = line[image.channels() < 3 ? 0 : c](x);
      ++count;
    }
  }
  return colours.topRows(count);
}

float quantile(Eigen::ArrayXf values, float share) {
  const auto place =
      values.begin() + static_cast<int>(share * static_cast<float>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// The colour, in grey levels, that brightness alone does not account for. A toned print has none.
float variety_of(const Colours& colours, const Eigen::ArrayXf& grey) {
  Eigen::MatrixX3f powers(grey.size(), 3);
  powers << Eigen::VectorXf::Ones(grey.size()), (grey / 255).matrix(),
      (grey / 255).square().matrix();
  const Eigen::Matrix3f curve = (powers.transpose() * powers)
                                    .colPivHouseholderQr()
                                    .solve(powers.transpose() * colours.matrix());
  return std::sqrt((colours - (powers * curve).array()).square().mean());
}

}  // namespace

Levels Levels::of(const ImageView& image) {
  const Colours colours = sample_of(image);
  Levels own;
  if (colours.rows() == 0) return own;
  for (int c = 0; c < 3; ++c) {
    own.black[c] = quantile(colours.col(c), kClipped);
    own.white[c] = quantile(colours.col(c), 1 - kClipped);
  }
  if ((own.white - own.black).maxCoeff() < 2) return {};
  const float black = std::min(own.black.minCoeff(), 255 - kNarrowestRange);
  const float range = std::max(own.white.maxCoeff() - black, kNarrowestRange);

  // A print's stains vary its colour by up to 1% of the range; a scene's colours, by over 2%.
  const Eigen::ArrayXf grey = colours.matrix() * Eigen::Vector3f::Map(kLumaWeights.data());
  const float coloured = std::clamp(100 * variety_of(colours, grey) / range - 1, 0.F, 1.F);
  Levels levels{black + coloured * (own.black - black).min(kLargestCast * range),
                black + range - coloured * (black + range - own.white).min(kLargestCast * range)};

  const float median =
      (quantile(grey, 0.5F) - levels.black[1]) / (levels.white[1] - levels.black[1]);
  if (median < kDarkestMedian)
    levels.gamma =
        std::max(kLeastGamma, std::log(kDarkestMedian) / std::log(std::max(median, 1e-3F)));
  return levels;
}

void Levels::apply(Planes& planes) const {
  for (int c = 0; c < (planes.size() < 3 ? 1 : 3); ++c) {
    const Plane share = ((planes[c] - black[c]) / (white[c] - black[c])).max(0.F).min(1.F);
    planes[c] = 255 * (gamma == 1 ? share : Plane((gamma * share.max(1e-9F).log()).exp()));
  }
}

Image Levels::applied_to(const ImageView& image) const {
  Image result(image.size(), image.channels(), image.depth());
  for (const Rect& tile : split_into_tiles(whole(image.size()), {512, 64})) {
    Planes planes = read_planes(image.crop(tile));
    apply(planes);
    write_planes(planes, whole(size_of(tile)), result, tile.x, tile.y);
  }
  return result;
}

Levels SteadyLevels::advance(const ImageView& frame, double seconds) {
  constexpr double kSettlingSeconds = 2;
  const Levels now = Levels::of(frame);
  if (!levels_) levels_ = now;
  Levels& kept = *levels_;
  const Eigen::Array3f moved = (now.black - kept.black).abs() + (now.white - kept.white).abs();
  const bool cut = (moved > (kept.white - kept.black) / 2).all();
  const float pull =
      cut ? 1 : static_cast<float>(std::clamp((seconds - seconds_) / kSettlingSeconds, 0.0, 1.0));
  kept.black += pull * (now.black - kept.black);
  kept.white += pull * (now.white - kept.white);
  kept.gamma += pull * (now.gamma - kept.gamma);
  seconds_ = seconds;
  return kept;
}

}  // namespace facesr
