// Yang, Wright, Huang and Ma 2010, "Image Super-Resolution via Sparse Representation": one
// dictionary learned jointly on features and detail (Mao's equation 3), l1 coding of the features
// alone (equation 4), then back-projection. As in Yang's program, patches are scaled to features
// of unit length before coding, and lambda weighs half the squared error.

#include "methods/coupled_dictionaries.hpp"
#include "sparse/lasso.hpp"

namespace facesr {
namespace {

Eigen::ArrayXf feature_lengths(const Matrix& features) {
  return features.rowwise().norm().array().max(1e-6F);
}

void train_scsr(const Training& training) {
  const Settings& settings = training.settings;
  PatchSamples samples = sample_patches(training.pairs, 100'000, training);
  // Yang prunes flat patches, whose direction is only noise; here, the flatter half.
  const Eigen::ArrayXf lengths = feature_lengths(samples.features);
  std::vector<int> kept(lengths.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::stable_sort(kept, std::greater(), [&](int i) { return lengths[i]; });
  kept.resize((kept.size() + 1) / 2);
  const Matrix features = (samples.features.array().colwise() / lengths)(kept, Eigen::all);
  const Matrix details = (samples.details.array().colwise() / lengths)(kept, Eigen::all);

  // Equation 3 divides each half by its dimension so that neither dominates. PCA has changed the
  // dimensions, so the halves are balanced by their energy.
  const float balance = (features.norm() + 1e-6F) / (details.norm() + 1e-6F);
  Matrix joint(features.rows(), features.cols() + details.cols());
  joint << features, balance * details;
  joint /= std::sqrt(2.F);
  Random random(training.seed);
  const Matrix atoms =
      learn_by_lasso(joint, settings.integer("atoms"), 2 * settings.number("training-lambda"),
                     settings.integer("iterations"), random, training.workers);

  const Eigen::ArrayXf atom_lengths = feature_lengths(atoms.leftCols(features.cols()));
  CoupledDictionaries dictionaries{
      std::move(samples.projection),
      atoms.leftCols(features.cols()).array().colwise() / atom_lengths,
      atoms.rightCols(details.cols()).array().colwise() / (balance * atom_lengths)};

  // The penalty shrinks codes. Yang makes up for it with a factor of 1.2; this fits the factor.
  const Coder coder = lasso_coder(columns_of(features), 2 * settings.number("lambda"));
  const std::vector<Code> codes = encode(features, dictionaries.low, coder, training.workers);
  Matrix decoded = Matrix::Zero(details.rows(), details.cols());
  for (int i = 0; i < rows_of(decoded); ++i)
    add_decoded(codes[i], dictionaries.high, 1, &decoded(i, 0));
  dictionaries.high *=
      decoded.cwiseProduct(details).sum() / std::max(decoded.squaredNorm(), 1e-12F);
  dictionaries.store(training.model);
}

class SparseCoding final : public DictionaryMethod {
 public:
  SparseCoding(const ModelFile& model, const Settings& settings)
      : DictionaryMethod(model, settings),
        lambda_(settings.number("lambda")),
        steps_(settings.integer("back-projections")) {}

 private:
  std::vector<Code> code(const Patches& patches) const override {
    // Scaling lambda with the patch equals scaling the patch to unit length and back.
    const Eigen::ArrayXf lengths = feature_lengths(patches.features);
    LassoPath path(gram(), feature_count());
    std::vector<Code> codes;
    for (int index = 0; index < patches.grid.count(); ++index) {
      path.start(patches.correlations.row(index));
      codes.push_back(path.descend_to(2 * lambda_ * lengths[index]));
    }
    return codes;
  }

  Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const override {
    return constrain(DictionaryMethod::enlarge_luma(low, to_frame), low, 0, steps_);
  }

  float lambda_;
  int steps_;
};

}  // namespace

MethodSpec scsr_method() {
  return {
      .name = "scsr",
      .summary = "Sparse coding with joint dictionaries (Yang et al. 2010)",
      .family = MethodSpec::Family::patches,
      .frame = {64, 64},
      .options = dictionary_options("1024", {lambda_option("0.2"),
                                             {"training-lambda", OptionSpec::Type::number, "0.15",
                                              "Lambda while the dictionary is learned", 0.01, 1},
                                             projection_steps_option("20")}),
      .train = train_scsr,
      .load = load_as<SparseCoding>};
}

}  // namespace facesr
