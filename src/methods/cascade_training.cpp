#include "methods/cascade_training.hpp"

#include "base/fail.hpp"
#include "image/resample.hpp"
#include "methods/pairs.hpp"
#include "model/matrices.hpp"
#include "patch/boosting.hpp"
#include "patch/grid.hpp"

namespace facesr::cascade {
namespace {

constexpr int kClusteredSamples = 250;  // For each anchor.
constexpr int kClusteringRounds = 8;
/// Samples wait in each anchor's batch until there are enough for a fast matrix product.
constexpr int kBatchRows = 96;

/// A face in training. `missing` is the truth less the estimate, with a border for corrections.
struct Learner {
  Plane low;
  Plane estimate;
  Plane missing;
  Similarity to_frame;
  StageInput input = {};
};

struct Site {
  int learner;
  std::int16_t x;
  std::int16_t y;
};

struct RegionFit {
  Matrix centres;
  Matrix regressors;
};

/// k-means. Starting from distinct samples, no cluster is empty for long.
Matrix cluster(const Matrix& keys, int count, Random& random) {
  Matrix centres(count, kKeyLength);
  for (auto centre : centres.rowwise()) centre = keys.row(random.below(keys.rows()));
  for (int round = 0; round < kClusteringRounds; ++round) {
    const Anchors anchors(centres);
    Matrix sums = 1e-3F * centres;
    Eigen::ArrayXf members = Eigen::ArrayXf::Constant(count, 1e-3F);
    for (const auto& key : keys.rowwise()) {
      const int nearest = anchors.nearest(key.data())[0];
      sums.row(nearest) += key;
      members[nearest] += 1;
    }
    centres = sums.array().colwise() / members;
  }
  return centres;
}

/// The sums of features times [features, correction] over one anchor's samples.
class Moments {
 public:
  explicit Moments(int outputs)
      : batch_(kBatchRows, kFeatures + outputs),
        sums_(Matrix::Zero(kFeatures, kFeatures + outputs)) {}

  void add(const Vector& sample) {
    batch_.row(waiting_++) = sample;
    if (waiting_ == kBatchRows) sums();
  }

  const Matrix& sums() {
    const auto rows = batch_.topRows(std::exchange(waiting_, 0));
    return sums_ += column_products(rows.leftCols(kFeatures), rows);
  }

 private:
  Matrix batch_;
  Matrix sums_;
  int waiting_ = 0;
};

class StageFitter {
 public:
  StageFitter(const std::vector<Learner>& learners, const Training& training, int stage)
      : learners_(learners),
        training_(training),
        stage_(stage),
        regions_(training.low_frame(), training.settings.integer("region"), stage),
        side_(correction_side(training.scale())),
        sites_(regions_.count()),
        errors_(Matrix::Zero(learners.size(), regions_.count())) {
    const int scale = training.scale();
    for (int i = 0; i < std::ssize(learners); ++i) {
      const Learner& learner = learners[i];
      for (int y = 0; y < height_of(learner.low); ++y) {
        for (int x = 0; x < width_of(learner.low); ++x) {
          const int region = regions_.at(learner.input.in_frame(x, y));
          sites_[region].push_back({i, static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)});
          errors_(i, region) +=
              part(learner.missing, {x * scale + scale / 2, y * scale + scale / 2, scale, scale})
                  .square()
                  .sum();
        }
      }
    }
  }

  int region_count() const { return regions_.count(); }

  /// Each region's weight after one round of boosting on what is still wrong there. Reports show
  /// them. Sharing out the anchors by them measured no better than sharing evenly.
  Vector weights() const {
    const Vector even = Vector::Constant(region_count(), 1.F / static_cast<float>(region_count()));
    return boost(even, errors_.cwiseSqrt(), Loss::square).next_weights;
  }

  RegionFit fit(int region, int anchor_count) const {
    const std::vector<Site>& sites = sites_[region];
    Random random(training_.seed, stage_ * 100'000 + region);
    Vector sample(kFeatures + side_ * side_);
    Matrix keys = Matrix::Zero(
        std::clamp<std::size_t>(sites.size(), 1, kClusteredSamples * anchor_count), kKeyLength);
    for (auto key : keys.rowwise()) {
      if (!sites.empty()) describe(sites[random.below(sites.size())], region, sample, key.data());
    }
    RegionFit fit{cluster(keys, anchor_count, random),
                  Matrix(anchor_count * kFeatures, side_ * side_)};

    const Anchors anchors(fit.centres);
    std::vector<Moments> moments(anchor_count, Moments(side_ * side_));
    for (const Site& site : sites) {
      describe(site, region, sample, keys.data());
      moments[anchors.nearest(keys.data())[0]].add(sample);
    }

    // Each anchor's regressor is shrunk toward its region's, which has seen far more faces.
    const double ridge = training_.settings.number("ridge");
    const auto solve = [&](const Eigen::MatrixXd& sums, const Matrix& prior) -> Matrix {
      const auto gram = sums.leftCols(kFeatures);
      return prior +
             solve_ridge(gram, sums.rightCols(side_ * side_) - gram * prior.cast<double>(), ridge);
    };
    Eigen::MatrixXd pooled = Eigen::MatrixXd::Zero(kFeatures, sample.size());
    for (Moments& anchor : moments) pooled += anchor.sums().cast<double>();
    const Matrix shared = solve(pooled, Matrix::Zero(kFeatures, side_ * side_));
    for (int anchor = 0; anchor < anchor_count; ++anchor) {
      fit.regressors.middleRows(anchor * kFeatures, kFeatures) =
          solve(moments[anchor].sums().cast<double>(), shared);
    }
    return fit;
  }

 private:
  void describe(const Site& site, int region, Vector& sample, float* key) const {
    const Learner& learner = learners_[site.learner];
    const int scale = training_.scale();
    learner.input.describe(site.x, site.y, regions_, region, sample.data(), key);
    copy_patch(learner.missing, {site.x * scale, site.y * scale, side_, side_}, &sample[kFeatures]);
  }

  const std::vector<Learner>& learners_;
  const Training& training_;
  int stage_;
  Regions regions_;
  int side_;
  std::vector<std::vector<Site>> sites_;
  Matrix errors_;
};

/// Adds a correction to a face's estimate, and readies the face for the next stage.
void advance(Learner& learner, const Plane& correction, const Training& training) {
  const Plane next = constrained(learner.estimate + correction, learner.low,
                                 typical_camera(training.model.info().degradation));
  learner.missing -=
      crop_replicating(next - learner.estimate, grow(whole(size_of(next)), training.scale() / 2));
  learner.estimate = next;
  learner.input = StageInput(learner.low, learner.estimate, learner.to_frame);
}

std::vector<Learner> make_learners(const Training& training) {
  std::vector<Pair> pairs =
      training.pairs.as_in_photos(training.pairs.copies_for(training.settings.integer("pairs")));
  std::vector<Learner> learners(pairs.size());
  training.workers.for_each(pairs.size(), [&](int i) {
    const Pair pair = std::move(pairs[i]);
    const Rect bordered = grow(whole(size_of(pair.high)), training.scale() / 2);
    learners[i] = {pair.low, 0 * pair.high, crop_replicating(pair.high, bordered), pair.to_frame};
    advance(learners[i], interpolate(pair.low, training.scale()), training);
  });
  return learners;
}

void fit_stage(const std::vector<Learner>& learners, const Training& training, int stage) {
  const StageFitter fitter(learners, training, stage);
  std::vector<Matrix> centres(fitter.region_count());
  std::vector<Matrix> regressors(fitter.region_count());
  training.workers.for_each(centres.size(), [&](int region) {
    RegionFit fit = fitter.fit(region, training.settings.integer("anchors"));
    centres[region] = std::move(fit.centres);
    regressors[region] = std::move(fit.regressors);
  });
  put_matrix(training.model, array_name(stage, "weights"), fitter.weights());
  put_matrix(training.model, array_name(stage, "anchors"), stack(centres));
  put_matrix(training.model, array_name(stage, "regressors"), stack(regressors));
}

}  // namespace

std::string array_name(int stage, std::string_view array) {
  return fmt::format("stage{}.{}", stage, array);
}

void train_stages(const Training& training) {
  std::vector<Learner> learners = make_learners(training);
  const int stages = training.settings.integer("stages");
  for (int stage = 0; stage < stages; ++stage) {
    training.workers.report("fitting stages", static_cast<double>(stage) / stages);
    fit_stage(learners, training, stage);
    if (stage + 1 == stages) break;
    const Stage stored = load_stage(training.model, training.settings, stage);
    training.workers.for_each(learners.size(), [&](int i) {
      advance(learners[i],
              stored.correction(learners[i].input, size_of(learners[i].low), training.scale()),
              training);
    });
  }
}

Stage load_stage(const ModelFile& model, const Settings& settings, int index) {
  const ModelInfo& info = model.info();
  const Regions regions(info.frame / info.scale, settings.integer("region"), index);
  const Eigen::Index each = settings.integer("anchors");
  const Eigen::Index total = regions.count() * each;
  const Eigen::Index side = correction_side(info.scale);
  const Matrix centres = get_matrix(model, array_name(index, "anchors"), total, kKeyLength);
  Stage stage{
      regions, {}, model.halves(array_name(index, "regressors"), {total * kFeatures, side * side})};
  for (Eigen::Index first = 0; first < total; first += each)
    stage.anchors.emplace_back(centres.middleRows(first, each));
  return stage;
}

}  // namespace facesr::cascade
