#include "net/separable.hpp"

#include <hwy/targets.h>

#include "fixtures.hpp"

namespace facesr {
namespace {

using separable::Convolution;

Convolution random_convolution(int terms, int outputs, Random& random) {
  return {random_matrix(terms, outputs, random) / std::sqrt(terms),
          random_matrix(1, outputs, random)};
}

/// For each pixel of a plane of `size`, what lies at `stride` times its place, moved by a tap.
Plane tap_of(const Plane& plane, int row, int column, int stride) {
  Plane padded = Plane::Zero(plane.rows() + 2, plane.cols() + 2);
  padded.block(1, 1, plane.rows(), plane.cols()) = plane;
  return padded(Eigen::seqN(row, plane.rows() / stride, stride),
                Eigen::seqN(column, plane.cols() / stride, stride));
}

Plane plain_output(const Convolution& layer, int output, const std::function<Plane(int)>& term) {
  Plane sum = 0 * term(0) + layer.bias[output];
  for (int i = 0; i < layer.weights.rows(); ++i) sum += layer.weights(i, output) * term(i);
  return sum;
}

Planes plain_stem(const Planes& picture, const Convolution& stem) {
  Planes result;
  for (int c = 0; c < stem.bias.size(); ++c) {
    result.emplace_back(plain_output(stem, c, [&](int i) {
                          return tap_of(picture[i % picture.size()], i / 3 % 3, i / 9, 2);
                        }).max(0.F));
  }
  return result;
}

Planes plain_unit(const Planes& map, const separable::Unit& unit) {
  Planes result;
  for (int c = 0; c < unit.within.bias.size(); ++c) {
    const Plane mixed = plain_output(unit.across, c, [&](int i) { return map[i]; });
    result.push_back(
        plain_output(unit.within, c, [&](int i) { return tap_of(mixed, i / 3, i % 3, 1); }));
    if (unit.rectifies) result[c] = result[c].max(0.F);
  }
  return result;
}

Plane plain_pool(const Plane& plane) {
  return tap_of(plane, 1, 1, 2)
      .max(tap_of(plane, 1, 2, 2))
      .max(tap_of(plane, 2, 1, 2))
      .max(tap_of(plane, 2, 2, 2));
}

void expect_like_plain_chain(Size size, int colours) {
  Random random(5);
  Planes planes;
  for (int c = 0; c < colours; ++c) planes.push_back(random_plane(size, random));
  const Image picture = to_image(planes);
  const Convolution stem = random_convolution(27, 16, random);
  const separable::Unit first{random_convolution(16, 64, random),
                              random_convolution(9, 64, random)};
  const separable::Unit second{random_convolution(64, 48, random),
                               random_convolution(9, 48, random), false};
  const Planes expected = plain_unit(
      map_planes(plain_unit(plain_stem(read_planes(picture), stem), first), plain_pool), second);

  int y = 0;
  const auto compare = [&](const float* row) {
    const auto pixels = Matrix::Map(row, size.width / 4, 48);
    for (int c = 0; c < 48; ++c)
      EXPECT_LT((pixels.col(c).transpose().array() - expected[c].row(y)).abs().maxCoeff(), 0.01);
    ++y;
  };
  using separable::convolving;
  separable::feed(
      picture, stem,
      convolving(first, size / 2,
                 separable::pooling(64, size / 2, convolving(second, size / 4, compare))));
  EXPECT_EQ(y, size.height / 4);
}

}  // namespace

TEST(SeparableChain, MatchesAPlainTwinOnEveryInstructionSet) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_like_plain_chain({4, 4}, 3);
    expect_like_plain_chain({24, 8}, 1);
    expect_like_plain_chain({116, 20}, 3);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace facesr
