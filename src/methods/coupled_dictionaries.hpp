#pragma once

#include "methods/method.hpp"
#include "methods/pairs.hpp"
#include "patch/grid.hpp"
#include "sparse/dictionary.hpp"

/// What `scsr`, `zeyde`, `anr` and `adaboost` share: one code describes both a patch's features and
/// the detail that interpolation misses there. Pixels run from 0 to 1 here, as in the authors'
/// programs, so that their lambdas keep their meaning.
namespace facesr {

/// Training patches, a row each.
struct PatchSamples {
  Matrix projection;
  Matrix features;
  Matrix details;
};

struct CoupledDictionaries {
  /// From a patch's window to its features; see patch/features.hpp.
  Matrix projection;
  Matrix low;
  Matrix high;

  static CoupledDictionaries load(const ModelFile& model, const Settings& settings);
  void store(ModelFile& model) const;

  Matrix features_of(const Plane& low_plane, const PatchGrid& grid) const;
};

/// The detail that interpolation misses in each patch of a pair.
Matrix details_of(const Pair& pair, const PatchGrid& grid, int scale);

/// About `count` patches from anywhere in the faces, with the projection learned from them.
PatchSamples sample_patches(const PairSource& faces, int count, const Training& training);

/// Zeyde's way: K-SVD on the features, then least squares for the details (Mao's equations 5-7).
/// The least squares uses the codes that `coder` gives for at most `coded` patches.
CoupledDictionaries learn_as_zeyde(const PairSource& faces, const Coder& coder, int coded,
                                   const Training& training);
void train_as_zeyde(const Training& training);

/// Patch, overlap, atoms and iterations, then `more`.
std::vector<OptionSpec> dictionary_options(std::string_view atoms, std::vector<OptionSpec> more);
OptionSpec sparsity_option();
OptionSpec lambda_option(std::string_view fallback);
OptionSpec neighbourhood_option();
OptionSpec projection_steps_option(std::string_view fallback);

class DictionaryMethod : public LumaMethod {
 public:
  DictionaryMethod(const ModelFile& model, const Settings& settings);

  int smallest_side() const override { return shape_.side; }

 protected:
  struct Patches {
    const PatchGrid& grid;
    const Similarity& to_frame;
    const Matrix& features;
    /// Of each patch's features with each atom.
    const Matrix& correlations;
  };

  virtual std::vector<Code> code(const Patches& patches) const = 0;
  Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const override;

  /// Pulls the estimate toward agreement with the input, under the model's own blur and sampling.
  Plane constrain(const Plane& estimate, const Plane& low, float c, int steps) const;

  const Matrix& gram() const { return gram_; }
  int feature_count() const { return columns_of(dictionaries_.low); }

 private:
  PatchShape shape_;
  std::string degradation_;
  CoupledDictionaries dictionaries_;
  Matrix gram_;
};

}  // namespace facesr
