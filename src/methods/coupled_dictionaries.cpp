#include "methods/coupled_dictionaries.hpp"

#include "base/fail.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"
#include "methods/patch_options.hpp"
#include "model/matrices.hpp"
#include "patch/back_projection.hpp"
#include "patch/features.hpp"

namespace facesr {
namespace {

constexpr float kWhite = 255;
constexpr int kZeydeSamples = 200'000;
constexpr double kKeptEnergy = 0.999;

}  // namespace

CoupledDictionaries CoupledDictionaries::load(const ModelFile& model, const Settings& settings) {
  const PatchShape shape = patch_shape(settings);
  const int scale = model.info().scale;
  const int atoms = settings.integer("atoms");
  const int features = model.extent("projection", 1);
  return {get_matrix(model, "projection", feature_window_area(shape), features),
          get_matrix(model, "low", atoms, features),
          get_matrix(model, "high", atoms, shape.area() * scale * scale)};
}

void CoupledDictionaries::store(ModelFile& model) const {
  put_matrix(model, "projection", projection, Precision::single);
  put_matrix(model, "low", low);
  put_matrix(model, "high", high);
}

Matrix CoupledDictionaries::features_of(const Plane& low_plane, const PatchGrid& grid) const {
  return product(feature_windows(low_plane, grid), projection) / kWhite;
}

Matrix details_of(const Pair& pair, const PatchGrid& grid, int scale) {
  return grid.extract((pair.high - interpolate(pair.low, scale)) / kWhite, scale);
}

PatchSamples sample_patches(const PairSource& faces, int count, const Training& training) {
  const PatchShape shape = patch_shape(training.settings);
  const std::vector<Pair> pairs = faces.as_in_photos(faces.copies_for(1500));
  const std::size_t each = (count + pairs.size() - 1) / pairs.size();
  std::vector<Matrix> windows(pairs.size());
  std::vector<Matrix> details(pairs.size());
  training.workers.for_each("sampling patches", pairs.size(), [&](int i) {
    const Pair& pair = pairs[i];
    if (std::min(width_of(pair.low), height_of(pair.low)) < shape.side) return;
    const PatchGrid everywhere(size_of(pair.low), {shape.side, shape.side - 1});
    std::vector<int> chosen = Random(training.seed, i).permutation(everywhere.count());
    chosen.resize(std::min(each, chosen.size()));
    windows[i] = feature_windows(pair.low, everywhere)(chosen, Eigen::all) / kWhite;
    details[i] = details_of(pair, everywhere, training.scale())(chosen, Eigen::all);
  });
  const Matrix all_windows = stack(windows);
  require(all_windows.size() > 0, "patch is {}, which is larger than the faces", shape.side);
  Matrix projection = learn_projection(all_windows, shape, training.scale(), kKeptEnergy);
  Matrix features = product(all_windows, projection);
  return {std::move(projection), std::move(features), stack(details)};
}

CoupledDictionaries learn_as_zeyde(const PairSource& faces, const Coder& coder, int coded,
                                   const Training& training) {
  const Settings& settings = training.settings;
  PatchSamples samples = sample_patches(faces, kZeydeSamples, training);
  Random random(training.seed);
  Matrix low =
      learn_by_ksvd(samples.features, settings.integer("atoms"), settings.integer("sparsity"),
                    settings.integer("iterations"), random, training.workers);
  const auto some = Eigen::seq(0, Eigen::last, (samples.features.rows() + coded - 1) / coded);
  const std::vector<Code> codes =
      encode(samples.features(some, Eigen::all), low, coder, training.workers);
  Matrix high = fit_dictionary(codes, samples.details(some, Eigen::all), rows_of(low));
  return {std::move(samples.projection), std::move(low), std::move(high)};
}

void train_as_zeyde(const Training& training) {
  learn_as_zeyde(training.pairs, pursuit_coder(training.settings.integer("sparsity")),
                 2 * kZeydeSamples, training)
      .store(training.model);
}

std::vector<OptionSpec> dictionary_options(std::string_view atoms, std::vector<OptionSpec> more) {
  more.insert(more.begin(),
              {patch_option("4"),
               overlap_option("1"),
               {"atoms", OptionSpec::Type::integer, atoms, "Size of the dictionaries", 2, 4096},
               {"iterations", OptionSpec::Type::integer, "20", "Of dictionary learning", 1, 1000}});
  return more;
}

OptionSpec sparsity_option() {
  return {"sparsity", OptionSpec::Type::integer, "3", "Atoms to a patch in matching pursuit", 1,
          64};
}

OptionSpec lambda_option(std::string_view fallback) {
  return {"lambda", OptionSpec::Type::number, fallback, "Weight of the code's penalty", 1e-6, 100};
}

OptionSpec neighbourhood_option() {
  return {"neighbours", OptionSpec::Type::integer, "40", "Atoms in a neighbourhood", 1, 256};
}

OptionSpec projection_steps_option(std::string_view fallback) {
  return {"back-projections",
          OptionSpec::Type::integer,
          fallback,
          "Descent steps on the reconstruction constraint",
          0,
          1000};
}

DictionaryMethod::DictionaryMethod(const ModelFile& model, const Settings& settings)
    : LumaMethod(model.info()),
      shape_(PatchGrid(frame(), patch_shape(settings)).shape()),
      degradation_(model.info().degradation),
      dictionaries_(CoupledDictionaries::load(model, settings)),
      gram_(row_products(dictionaries_.low, dictionaries_.low)) {}

Plane DictionaryMethod::enlarge_luma(const Plane& low, const Similarity& to_frame) const {
  const PatchGrid grid(size_of(low), shape_);
  const Matrix features = dictionaries_.features_of(low, grid);
  const std::vector<Code> codes =
      code({grid, to_frame, features, row_products(features, dictionaries_.low)});
  return interpolate(low, scale()) + grid.merge_each(scale(), [&](int index, Vector& pixels) {
    pixels.setZero();
    add_decoded(codes[index], dictionaries_.high, kWhite, pixels.data());
  });
}

Plane DictionaryMethod::constrain(const Plane& estimate, const Plane& low, float c,
                                  int steps) const {
  return back_project(estimate, low,
                      typical_camera(degradation_).shrinker(size_of(estimate), scale()), c, steps);
}

}  // namespace facesr
