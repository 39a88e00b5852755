// Zeyde, Elad and Protter 2010, "On Single Image Scale-Up Using Sparse-Representations": K-SVD
// dictionaries (Mao's equations 5 to 7), with each patch coded by orthogonal matching pursuit.

#include "methods/coupled_dictionaries.hpp"
#include "sparse/omp.hpp"

namespace facesr {
namespace {

class Zeyde final : public DictionaryMethod {
 public:
  Zeyde(const ModelFile& model, const Settings& settings)
      : DictionaryMethod(model, settings), sparsity_(settings.integer("sparsity")) {}

 private:
  std::vector<Code> code(const Patches& patches) const override {
    return matching_pursuit(gram(), patches.correlations, sparsity_);
  }

  int sparsity_;
};

}  // namespace

MethodSpec zeyde_method() {
  return {.name = "zeyde",
          .summary = "K-SVD dictionaries with matching pursuit (Zeyde et al. 2010)",
          .family = MethodSpec::Family::patches,
          .frame = {64, 64},
          .options = dictionary_options("1024", {sparsity_option()}),
          .train = train_as_zeyde,
          .load = load_as<Zeyde>};
}

}  // namespace facesr
