// Baker and Kanade 2002, "Limits on Super-Resolution and How to Break Them". Each pixel is
// described by its parent structure: the Laplacian and the first and second derivatives there and
// at the coarser levels of a Gaussian pyramid. The training face with the nearest structure at that
// position lends its high-resolution gradient, and the result is the MAP picture that has those
// gradients and shrinks to the input.

#include "image/degradation.hpp"
#include "image/gradient.hpp"
#include "image/resample.hpp"
#include "methods/method.hpp"
#include "methods/pairs.hpp"
#include "model/matrices.hpp"
#include "patch/grid.hpp"

namespace facesr {
namespace {

constexpr int kFeaturesPerLevel = 5;
constexpr int kDescentSteps = 40;

Plane shifted(const Plane& plane, int dx, int dy) {
  return crop_replicating(plane, {dx, dy, width_of(plane), height_of(plane)});
}

/// A row for each pixel. As in the paper, derivatives count half and each level half the last.
Matrix parent_structures(const Plane& low, int levels) {
  Matrix structures(low.size(), levels * kFeaturesPerLevel);
  Plane level = low;
  for (int depth = 0; depth < levels; ++depth) {
    const Plane even = crop_replicating(
        level, {0, 0, round_up(width_of(level), 2), round_up(height_of(level), 2)});
    const Plane parent = convolver(size_of(even), {0.5F, 0.5F}, 0, 2)(even);
    const Plane expanded = resize(parent, size_of(even), Kernel::nearest);
    const Plane left = shifted(level, -1, 0), right = shifted(level, 1, 0);
    const Plane above = shifted(level, 0, -1), below = shifted(level, 0, 1);
    const Planes features{level - part(expanded, whole(size_of(level))), (right - left) / 4,
                          (below - above) / 4, (left + right) / 2 - level,
                          (above + below) / 2 - level};
    const float weight = std::ldexp(1.F, -depth);
    for (int y = 0; y < height_of(low); ++y) {
      for (int x = 0; x < width_of(low); ++x) {
        for (int f = 0; f < kFeaturesPerLevel; ++f) {
          structures(y * width_of(low) + x, depth * kFeaturesPerLevel + f) =
              weight * features[f](y >> depth, x >> depth);
        }
      }
    }
    level = parent;
  }
  return structures;
}

void store_faces(const Training& training) {
  const std::vector<Pair> pairs = training.pairs.on_frame(1);
  for (const auto& [name, plane] : {std::pair("low", &Pair::low), std::pair("high", &Pair::high)}) {
    Matrix faces(pairs.size(), (pairs[0].*plane).size());
    for (int i = 0; i < rows_of(faces); ++i)
      faces.row(i) = (pairs[i].*plane).reshaped<Eigen::RowMajor>();
    put_matrix(training.model, name, faces);
  }
}

class Baker final : public LumaMethod {
 public:
  Baker(const ModelFile& model, const Settings& settings)
      : LumaMethod(model.info()),
        camera_(typical_camera(model.info().degradation)),
        levels_(settings.integer("levels")),
        prior_(settings.number("prior")),
        positions_(frame(), {1, 0}) {
    const int faces = model.extent("low", 0);
    const Size high_frame = frame() * scale();
    const Matrix lows = get_matrix(model, "low", faces, pixel_count(frame()));
    const Matrix highs = get_matrix(model, "high", faces, pixel_count(high_frame));
    structures_.assign(positions_.count(), Eigen::MatrixXf(faces, levels_ * kFeaturesPerLevel));
    for (int face = 0; face < faces; ++face) {
      const Matrix own =
          parent_structures(Plane::Map(&lows(face, 0), frame().height, frame().width), levels_);
      for (int position = 0; position < positions_.count(); ++position) {
        structures_[position].row(face) = own.row(position);
      }
      gradients_.push_back(
          Gradient::of(Plane::Map(&highs(face, 0), high_frame.height, high_frame.width)));
    }
  }

 private:
  Gradient predict_gradient(const Plane& low, const Similarity& to_frame) const {
    const Matrix structures = parent_structures(low, levels_);
    const PatchGrid pixels(size_of(low), {1, 0});
    const Size size = size_of(low) * scale();
    Gradient predicted{Plane(size.height, size.width), Plane(size.height, size.width)};
    Eigen::ArrayXf distances(gradients_.size());
    for (int index = 0; index < pixels.count(); ++index) {
      const int position = positions_.nearest(to_frame(pixels.centre(index)));
      distances.setZero();
      for (int f = 0; f < columns_of(structures); ++f) {
        distances += (structures_[position].col(f).array() - structures(index, f)).square();
      }
      Eigen::Index best = 0;
      distances.minCoeff(&best);
      const Rect from = positions_.patch(position) * scale();
      const Rect to = pixels.patch(index) * scale();
      part(predicted.across, to) = part(gradients_[best].across, from);
      part(predicted.down, to) = part(gradients_[best].down, from);
    }
    return predicted;
  }

  /// Minimises |shrink(Y) - low|^2 + prior |gradient(Y) - predicted|^2 by conjugate gradients.
  Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const override {
    const SeparableFilter shrink = camera_.shrinker(size_of(low) * scale(), scale());
    const SeparableFilter spread = shrink.transposed();
    const auto hessian_times = [&](const Plane& plane) -> Plane {
      return spread(shrink(plane)) + prior_ * Gradient::of(plane).adjoint();
    };
    const Plane start = interpolate(low, scale());
    const Plane target = spread(low) + prior_ * predict_gradient(low, to_frame).adjoint();
    return start + conjugate_gradients(hessian_times, target - hessian_times(start), kDescentSteps);
  }

  Camera camera_;
  int levels_;
  float prior_;
  PatchGrid positions_;
  std::vector<Eigen::MatrixXf> structures_;  // For each position, a row for each face.
  std::vector<Gradient> gradients_;
};

}  // namespace

MethodSpec baker_method() {
  return {.name = "baker",
          .summary = "Face hallucination from parent structures (Baker and Kanade 2002)",
          .family = MethodSpec::Family::patches,
          .max_faces = 1000,
          .options = {{"levels", OptionSpec::Type::integer, "3", "Pyramid levels compared", 1, 6},
                      {"prior", OptionSpec::Type::number, "0.01",
                       "Weight of the predicted gradient against the input", 1e-6, 100}},
          .train = store_faces,
          .load = load_as<Baker>};
}

}  // namespace facesr
