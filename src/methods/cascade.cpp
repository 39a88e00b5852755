// Moallem's position prior joined to Mao's idea of spending effort where the face is still wrong.
// Starting from bicubic, each stage adds a correction fitted to what the stages before it missed:
// for every input pixel, a linear map chosen by its region of the face and the look of its patch.

#include "image/resample.hpp"
#include "methods/cascade_training.hpp"
#include "model/matrices.hpp"

namespace facesr {
namespace {

class Cascade final : public LumaMethod {
 public:
  Cascade(const ModelFile& model, const Settings& settings)
      : LumaMethod(model.info()), camera_(typical_camera(model.info().degradation)) {
    for (int index = 0; index < settings.integer("stages"); ++index) {
      const cascade::Regions& regions =
          stages_.emplace_back(cascade::load_stage(model, settings, index)).regions;
      const Matrix weights =
          get_matrix(model, cascade::array_name(index, "weights"), 1, regions.count());
      weights_.push_back(
          Plane::NullaryExpr(frame().height, frame().width, [&](Eigen::Index y, Eigen::Index x) {
            const Point centre{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F};
            return weights(regions.at(centre)) * static_cast<float>(regions.count());
          }));
    }
  }

  Planes boosting_weights() const override { return weights_; }

 private:
  Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const override {
    Plane estimate = cascade::constrained(interpolate(low, scale()), low, camera_);
    for (const cascade::Stage& stage : stages_) {
      estimate += stage.correction({low, estimate, to_frame}, size_of(low), scale());
      estimate = cascade::constrained(std::move(estimate), low, camera_);
    }
    return estimate;
  }

  Camera camera_;
  std::vector<cascade::Stage> stages_;
  Planes weights_;
};

}  // namespace

MethodSpec cascade_method() {
  using enum OptionSpec::Type;
  return {
      .name = "cascade",
      .summary = "Stages of position-aware anchored regressors; trains in under a minute",
      .family = MethodSpec::Family::patches,
      .max_faces = 8000,
      .options = {{"stages", integer, "4", "Rounds of correction", 1, 32},
                  {"region", integer, "5", "Side of a region in low-resolution pixels", 2, 256},
                  {"anchors", integer, "32", "Regressors to a region", 2, cascade::kMaxAnchors},
                  {"ridge", number, "1", "Pull of each regressor toward its region's", 1e-3, 1e6},
                  {"pairs", integer, "7000",
                   "Faces are mirrored and shifted until there are this many", 1, 1e6}},
      .train = cascade::train_stages,
      .load = load_as<Cascade>};
}

}  // namespace facesr
