// Mao et al., weighted-patch face super-resolution with AdaBoost, section 3.2. Each round codes
// every patch with its fidelity term scaled by e^w for that position (equations 26 and 27), and
// boosting moves the weights w toward the positions that stay wrong (28 to 32). The result is the
// rounds' weighted mean (33), held to the input (34).
//
// Dividing through by e^2w shows that a weight only rescales lambda. So one lasso path yields every
// round's code, and since decoding is linear, the codes are averaged instead of the pictures.

#include <optional>

#include "base/fail.hpp"
#include "methods/coupled_dictionaries.hpp"
#include "methods/patch_options.hpp"
#include "model/matrices.hpp"
#include "patch/boosting.hpp"
#include "sparse/anchors.hpp"
#include "sparse/lasso.hpp"

namespace facesr {
namespace {

/// What a patch's weight leaves of the other terms, relative to its fidelity term.
float discount(float weight) { return std::exp(-2 * weight); }

/// The paper gives no scale for its errors, and so none for lambda. Its equation 3 divides each by
/// its dimension, and so do we: by the patch's pixels, or by their four derivatives. The coders
/// take plain sums, so the penalties are multiplied instead.
struct Penalties {
  Penalties(const Settings& settings, int scale)
      : lambda(settings.number("lambda") *
               static_cast<float>(4 * patch_shape(settings).area() * scale * scale)),
        theta(settings.number("theta") * 4) {}

  float lambda;
  float theta;
};

std::optional<Neighbourhoods> neighbourhoods_for(const Settings& settings, const Matrix& gram) {
  if (settings.choice("coder") == "lasso") return std::nullopt;
  return Neighbourhoods(gram, settings.integer("neighbours"));
}

Coder unweighted_coder(const Settings& settings, int scale) {
  const float lambda = Penalties(settings, scale).lambda;
  return [&settings, lambda](const Matrix& gram, const MatrixView& correlations) {
    const std::optional<Neighbourhoods> neighbourhoods = neighbourhoods_for(settings, gram);
    if (!neighbourhoods) return lasso(gram, correlations, rows_of(gram), lambda);
    std::vector<Code> codes;
    for (const Vector signal : correlations.rowwise()) {
      codes.push_back(
          neighbourhoods->regression(Neighbourhoods::anchor_of(signal), gram, lambda)(signal));
    }
    return codes;
  };
}

/// The faces that boosting measures on, with what each round needs of them.
class BoostingSet {
 public:
  BoostingSet(std::span<const Pair> pairs, const CoupledDictionaries& dictionaries,
              const Training& training)
      : training_(training),
        dictionaries_(dictionaries),
        penalties_(training.settings, training.scale()),
        grid_(training.low_frame(), patch_shape(training.settings)),
        low_gram_(row_products(dictionaries.low, dictionaries.low)),
        high_gram_(row_products(dictionaries.high, dictionaries.high)),
        neighbourhoods_(neighbourhoods_for(training.settings, low_gram_)) {
    for (const Pair& pair : pairs) {
      const Matrix details = details_of(pair, grid_, training.scale());
      faces_.push_back({details,
                        row_products(dictionaries.features_of(pair.low, grid_), dictionaries.low),
                        row_products(details, dictionaries.high)});
    }
  }

  int positions() const { return grid_.count(); }

  /// Solves equation 26 under these weights, and measures |B - C| for each face and position.
  Matrix distances(const Vector& weights) const {
    std::vector<Matrix> decoded(faces_.size(),
                                Matrix::Zero(positions(), dictionaries_.high.cols()));
    training_.workers.for_each(positions(), [&](int position) {
      const float lambda = penalties_.lambda * discount(weights[position]);
      const float theta = penalties_.theta * discount(weights[position]);
      const Matrix gram = low_gram_ + theta * high_gram_;
      LassoPath path(gram, columns_of(dictionaries_.low) + columns_of(dictionaries_.high));
      for (std::size_t i = 0; i < faces_.size(); ++i) {
        const Vector low = faces_[i].low_correlations.row(position);
        const Vector both = low + theta * faces_[i].high_correlations.row(position);
        path.start(both);
        const Code code = neighbourhoods_ ? neighbourhoods_->regression(
                                                Neighbourhoods::anchor_of(low), gram, lambda)(both)
                                          : path.descend_to(lambda);
        add_decoded(code, dictionaries_.high, 1, &decoded[i](position, 0));
      }
    });

    const int scale = training_.scale();
    Matrix result(faces_.size(), positions());
    for (int i = 0; i < rows_of(result); ++i) {
      const Matrix merged = grid_.extract(grid_.merge(decoded[i], scale), scale);
      result.row(i) = (merged - faces_[i].details).rowwise().norm();
    }
    return result;
  }

 private:
  struct CodedFace {
    Matrix details;
    Matrix low_correlations;
    Matrix high_correlations;
  };

  const Training& training_;
  const CoupledDictionaries& dictionaries_;
  Penalties penalties_;
  PatchGrid grid_;
  Matrix low_gram_;
  Matrix high_gram_;
  std::optional<Neighbourhoods> neighbourhoods_;
  std::vector<CodedFace> faces_;
};

Loss loss_named(std::string_view name) {
  return name == "linear" ? Loss::linear : name == "square" ? Loss::square : Loss::exponential;
}

void train_adaboost(const Training& training) {
  const Settings& settings = training.settings;
  const int faces = training.pairs.face_count();
  require(faces >= 2, "adaboost needs at least 2 faces, to boost on others than it learns from");
  const int boosted = std::min(settings.integer("boosting-faces"), std::max(1, faces / 5));

  // Equation 7 wants the codes of equation 5. Fitted to matching pursuit's much sparser ones, the
  // high-resolution dictionary does not suit the codes that it will be given.
  const CoupledDictionaries dictionaries =
      learn_as_zeyde(training.pairs.slice(boosted, faces - boosted),
                     unweighted_coder(settings, training.scale()), 110'000, training);
  dictionaries.store(training.model);

  const BoostingSet set(training.pairs.slice(0, boosted).on_frame(1), dictionaries, training);
  const int rounds = settings.integer("rounds");
  Matrix weights =
      Matrix::Constant(rounds + 1, set.positions(), 1.F / static_cast<float>(set.positions()));
  Matrix errors(rounds, 1);
  Matrix coefficients(rounds, 1);
  int kept = 0;
  while (kept < rounds) {
    training.workers.report("boosting", static_cast<double>(kept) / rounds);
    const BoostingRound round = boost(weights.row(kept), set.distances(weights.row(kept)),
                                      loss_named(settings.choice("loss")));
    const bool too_weak = round.error >= 0.5F;
    if (too_weak && kept > 0) break;
    errors(kept) = round.error;
    coefficients(kept) = too_weak ? 1 : round.coefficient;  // Alone, any positive value will do.
    weights.row(++kept) = round.next_weights;
    if (too_weak) break;
  }
  training.workers.report("boosting", 1);
  put_matrix(training.model, "weights", weights.topRows(kept), Precision::single);
  put_matrix(training.model, "errors", errors.topRows(kept), Precision::single);
  put_matrix(training.model, "coefficients", coefficients.topRows(kept), Precision::single);
}

class AdaBoost final : public DictionaryMethod {
 public:
  AdaBoost(const ModelFile& model, const Settings& settings)
      : DictionaryMethod(model, settings),
        positions_(frame(), patch_shape(settings)),
        weights_(get_matrix(model, "weights", model.extent("weights", 0), positions_.count())),
        shares_(get_matrix(model, "coefficients", weights_.rows(), 1)),
        neighbourhoods_(neighbourhoods_for(settings, gram())),
        lambda_(Penalties(settings, scale()).lambda),
        c_(settings.number("c")),
        steps_(settings.integer("back-projections")) {
    shares_ /= shares_.sum();
  }

  Planes boosting_weights() const override {
    Planes maps;
    for (const auto& round : weights_.rowwise()) {
      maps.push_back(positions_.merge_each(1, [&](int position, Vector& pixels) {
        pixels.setConstant(round[position] * static_cast<float>(positions_.count()));
      }));
    }
    return maps;
  }

 private:
  std::vector<Code> code(const Patches& patches) const override {
    LassoPath path(gram(), feature_count());
    std::vector<int> rounds(weights_.rows());
    std::iota(rounds.begin(), rounds.end(), 0);
    std::vector<Code> codes(patches.grid.count());
    for (int index = 0; index < patches.grid.count(); ++index) {
      const auto weights =
          weights_.col(positions_.nearest(patches.to_frame(patches.grid.centre(index))));
      std::ranges::sort(rounds, {}, [&](int round) { return weights[round]; });  // Falling lambda.
      const Vector correlations = patches.correlations.row(index);
      const int anchor = Neighbourhoods::anchor_of(correlations);
      path.start(correlations);
      for (const int round : rounds) {
        const float lambda = lambda_ * discount(weights[round]);
        const Code code = neighbourhoods_
                              ? neighbourhoods_->regression(anchor, gram(), lambda)(correlations)
                              : path.descend_to(lambda);
        for (const auto& [atom, weight] : code)
          codes[index].push_back({atom, shares_[round] * weight});
      }
    }
    return codes;
  }

  Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const override {
    return constrain(DictionaryMethod::enlarge_luma(low, to_frame), low, c_, steps_);
  }

  PatchGrid positions_;
  Matrix weights_;
  Eigen::VectorXf shares_;
  std::optional<Neighbourhoods> neighbourhoods_;
  float lambda_;
  float c_;
  int steps_;
};

}  // namespace

MethodSpec adaboost_method() {
  using enum OptionSpec::Type;
  return {.name = "adaboost",
          .summary = "Sparse coding with patch weights boosted by AdaBoost (Mao et al.)",
          .family = MethodSpec::Family::patches,
          .frame = {64, 64},
          .options = dictionary_options(
              "768", {sparsity_option(),
                      {"coder", choice, "lasso", "How patches are coded", 0, 0, {"lasso", "anr"}},
                      lambda_option("0.0001"),
                      neighbourhood_option(),
                      {"rounds", integer, "4", "Most rounds of boosting", 1, 100},
                      {"loss",
                       choice,
                       "square",
                       "Equations 19 to 21",
                       0,
                       0,
                       {"linear", "square", "exponential"}},
                      {"theta", number, "0.01", "Weight of the true patch in equation 26", 0, 100},
                      {"boosting-faces", integer, "40",
                       "Faces kept from the dictionary; at most a fifth", 1, 10000},
                      {"c", number, "0.001", "Trust in the ensemble in equation 34", 0, 1000},
                      projection_steps_option("20")}),
          .train = train_adaboost,
          .load = load_as<AdaBoost>};
}

}  // namespace facesr
