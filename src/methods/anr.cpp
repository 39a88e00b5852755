// Timofte, De Smet and Van Gool 2013, "Anchored Neighborhood Regression": Zeyde's dictionaries,
// with each patch coded by ridge regression on the neighbours of its nearest atom (Mao's
// equations 8 to 10). Each atom's regression is solved once, when the model loads.

#include "methods/coupled_dictionaries.hpp"
#include "sparse/anchors.hpp"

namespace facesr {
namespace {

class AnchoredRegression final : public DictionaryMethod {
 public:
  AnchoredRegression(const ModelFile& model, const Settings& settings)
      : DictionaryMethod(model, settings), neighbourhoods_(gram(), settings.integer("neighbours")) {
    const float lambda = settings.number("lambda");
    for (int atom = 0; atom < rows_of(gram()); ++atom) {
      regressions_.push_back(neighbourhoods_.regression(atom, gram(), lambda));
    }
  }

 private:
  std::vector<Code> code(const Patches& patches) const override {
    std::vector<Code> codes;
    for (const Vector correlations : patches.correlations.rowwise()) {
      codes.push_back(regressions_[Neighbourhoods::anchor_of(correlations)](correlations));
    }
    return codes;
  }

  Neighbourhoods neighbourhoods_;
  std::vector<Neighbourhoods::Regression> regressions_;
};

}  // namespace

MethodSpec anr_method() {
  return {.name = "anr",
          .summary = "Anchored neighbourhood regression (Timofte et al. 2013)",
          .family = MethodSpec::Family::patches,
          .frame = {64, 64},
          .options = dictionary_options(
              "1024", {sparsity_option(), neighbourhood_option(), lambda_option("0.03")}),
          .train = train_as_zeyde,
          .load = load_as<AnchoredRegression>};
}

}  // namespace facesr
