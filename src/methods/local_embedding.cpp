// Two refinements of position patches that favour the training patches nearest to the input.
// Neighbour embedding (Chang, Yeung and Xiong 2004) mixes only the nearest few. Locality-
// constrained representation (Jiang et al. 2014) penalises each weight by its patch's distance.
// The weights then depend on the input, so the model is the training patches themselves.

#include <numeric>

#include "base/simd.hpp"
#include "methods/method.hpp"
#include "methods/pairs.hpp"
#include "methods/patch_options.hpp"
#include "model/matrices.hpp"
#include "patch/weights.hpp"

namespace facesr {
namespace {

void store_patches(const Training& training) {
  const PatchGrid grid(training.low_frame(), patch_shape(training.settings));
  const std::vector<Pair> pairs = training.pairs.on_frame(1);
  const auto by_position = [&](Plane Pair::* plane, int scale) {
    Matrix patches(grid.count() * pairs.size(), grid.shape().area() * scale * scale);
    float* out = patches.data();
    for (int position = 0; position < grid.count(); ++position) {
      for (const Pair& pair : pairs)
        out = copy_patch(pair.*plane, grid.patch(position) * scale, out);
    }
    return patches;
  };
  put_matrix(training.model, "low", by_position(&Pair::low, 1));
  put_matrix(training.model, "high", by_position(&Pair::high, training.scale()));
}

class LocalEmbedding : public LumaMethod {
 public:
  LocalEmbedding(const ModelFile& model, const Settings& settings)
      : LumaMethod(model.info()),
        positions_(frame(), patch_shape(settings)),
        faces_(model.extent("low", 0) / positions_.count()),
        ridge_(settings.number("relative-ridge")),
        low_(get_matrix(model, "low", positions_.count() * faces_, positions_.shape().area())),
        high_(model.halves("high", {low_.rows(), low_.cols() * scale() * scale()})) {}

  int smallest_side() const override { return positions_.shape().side; }

 protected:
  /// A weight for each example, given their squared distances from the patch.
  virtual Vector weigh(const MatrixView& examples, const Vector& patch,
                       const Vector& distances) const = 0;

  /// The customary ridge: a share of the trace of the local covariance.
  float ridge_for(const Vector& distances) const { return ridge_ * distances.sum() + 1e-4F; }

 private:
  Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const override {
    const PatchGrid grid(size_of(low), positions_.shape());
    const Matrix patches = grid.extract(low);
    return grid.merge_each(scale(), [&](int index, Vector& pixels) {
      const Eigen::Index first =
          Eigen::Index{faces_} * positions_.nearest(to_frame(grid.centre(index)));
      const auto examples = low_.middleRows(first, faces_);
      const Vector patch = patches.row(index);
      const Vector weights =
          weigh(examples, patch, (examples.rowwise() - patch).rowwise().squaredNorm());
      simd::weighted_sum(weights.data(), faces_, &high_[first * pixels.size()], columns_of(pixels),
                         pixels.data());
    });
  }

  PatchGrid positions_;
  int faces_;
  float ridge_;
  Matrix low_;
  std::vector<std::uint16_t> high_;
};

class NeighbourEmbedding final : public LocalEmbedding {
 public:
  NeighbourEmbedding(const ModelFile& model, const Settings& settings)
      : LocalEmbedding(model, settings), neighbours_(settings.integer("neighbours")) {}

 private:
  Vector weigh(const MatrixView& examples, const Vector& patch,
               const Vector& distances) const override {
    std::vector<int> nearest(examples.rows());
    std::iota(nearest.begin(), nearest.end(), 0);
    const int count = std::min(neighbours_, rows_of(examples));
    std::ranges::nth_element(nearest, nearest.begin() + count - 1, {},
                             [&](int i) { return distances[i]; });
    nearest.resize(count);
    Vector weights = Vector::Zero(examples.rows());
    weights(nearest) = sum_to_one_weights(examples(nearest, Eigen::all), patch,
                                          Vector::Constant(count, ridge_for(distances(nearest))));
    return weights;
  }

  int neighbours_;
};

class LocalityConstrained final : public LocalEmbedding {
 public:
  LocalityConstrained(const ModelFile& model, const Settings& settings)
      : LocalEmbedding(model, settings), locality_(settings.number("locality")) {}

 private:
  Vector weigh(const MatrixView& examples, const Vector& patch,
               const Vector& distances) const override {
    return sum_to_one_weights(examples, patch,
                              locality_ * distances.array() + ridge_for(distances));
  }

  float locality_;
};

template <class Implementation>
MethodSpec embedding_method(std::string_view name, std::string_view summary, std::string_view ridge,
                            const OptionSpec& own_option) {
  return {.name = name,
          .summary = summary,
          .family = MethodSpec::Family::patches,
          .max_faces = 1000,
          .options = {patch_option("3"),
                      overlap_option("-1"),
                      own_option,
                      {"relative-ridge", OptionSpec::Type::number, ridge,
                       "Ridge, as a share of the trace of V", 0, 1}},
          .train = store_patches,
          .load = load_as<Implementation>};
}

}  // namespace

MethodSpec ne_method() {
  return embedding_method<NeighbourEmbedding>(
      "ne", "Neighbour embedding at fixed positions (Chang et al. 2004)", "0.0003",
      {"neighbours", OptionSpec::Type::integer, "75", "How many patches are mixed", 1, 10000});
}

MethodSpec lcr_method() {
  return embedding_method<LocalityConstrained>(
      "lcr", "Locality-constrained representation (Jiang et al. 2014)", "0.000001",
      {"locality", OptionSpec::Type::number, "0.04", "Weight of the distance penalty", 0, 1000});
}

}  // namespace facesr
