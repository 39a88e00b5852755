// Moallem, Mostafavi Isfahani and Haddadnia, "Facial Image Super Resolution Using Weighted Patch
// Pairs". A patch is written as a sum-to-one mix of the training patches at its position
// (equations 1 to 5), and the same mix of their sharp twins is its enlargement. With a fixed ridge
// that is one affine map per position, which training works out once.
//
// A face in a photo is off the frame's pixel grid, and warping would destroy what little it has.
// There each pixel takes the centre of its own patch, from maps learned the same way on unwarped
// faces, and chosen by where the pixel lies in the frame and by the face's size.

#include "base/fail.hpp"
#include "base/simd.hpp"
#include "image/degradation.hpp"
#include "methods/method.hpp"
#include "methods/pairs.hpp"
#include "methods/patch_options.hpp"
#include "model/matrices.hpp"
#include "patch/back_projection.hpp"
#include "patch/weights.hpp"

namespace facesr {
namespace {

/// Maps that must suit every camera are timid, so the result is pulled part of the way toward
/// agreement with the input. This is the weight of the maps' own answer.
constexpr float kPhotoTrust = 0.06F;
constexpr int kWindowMargin = 3;
constexpr int kWindowSide = 2 * kWindowMargin + 1;
constexpr int kWindowArea = kWindowSide * kWindowSide;
constexpr Size kCells{6, 8};
constexpr int kSizeBands = 3;
constexpr int kPhotoMaps = kSizeBands * kCells.width * kCells.height;

Plane with_window_margin(const Plane& low) {
  return crop_replicating(low, grow(whole(size_of(low)), kWindowMargin));
}

/// Which map serves the pixel (x, y) of a face in a photo.
class PhotoMapChooser {
 public:
  PhotoMapChooser(const Similarity& to_frame, Size frame) : to_frame_(to_frame), frame_(frame) {
    const float frame_pixels_per_pixel = to_frame.zoom();
    band_ = frame_pixels_per_pixel > 1.5F ? 0 : frame_pixels_per_pixel > 0.95F ? 1 : 2;
  }

  int operator()(int x, int y) const {
    const Point point = to_frame_({static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
    return (band_ * kCells.height + cell_of(point.y, frame_.height, kCells.height)) * kCells.width +
           cell_of(point.x, frame_.width, kCells.width);
  }

 private:
  Similarity to_frame_;
  Size frame_;
  int band_;
};

/// A patch of one training pair.
struct Example {
  const Pair* pair;
  Rect low;
  Rect high;
};

/// Compiles one map for each group of examples, stacked. A group with fewer than `enough`, at the
/// rim of tightly cropped photos or at a size that none had, borrows from the others.
Matrix compile_groups(std::vector<std::vector<Example>> groups, std::size_t enough,
                      const Training& training) {
  std::vector<Example> all;
  for (const auto& group : groups) all.append_range(group);
  if (all.empty()) fail(ErrorCode::bad_picture, "no patch of the frame lies inside any photo");
  const auto inputs = pixel_count(size_of(all[0].low));
  const auto outputs = pixel_count(size_of(all[0].high));

  Matrix maps(std::ssize(groups) * (inputs + 1), outputs);
  training.workers.for_each("solving positions", groups.size(), [&](int index) {
    std::vector<Example>& group = groups[index];
    Random random(training.seed, index);
    while (group.size() < enough) group.push_back(all[random.below(all.size())]);
    Matrix low(group.size(), inputs);
    Matrix high(group.size(), outputs);
    for (int i = 0; i < std::ssize(group); ++i) {
      copy_patch(group[i].pair->low, group[i].low, &low(i, 0));
      copy_patch(group[i].pair->high, group[i].high, &high(i, 0));
    }
    maps.middleRows(index * (inputs + 1), inputs + 1) =
        compile_weights(low, high, training.settings.number("ridge"));
  });
  return maps;
}

Matrix train_frame_maps(const Training& training) {
  const PatchGrid grid(training.low_frame(), patch_shape(training.settings));
  const PairSource& source = training.pairs;
  const std::vector<Pair> pairs = source.on_frame(source.aligned() ? 1 : source.copies_for(1000));
  std::vector<std::vector<Example>> groups(grid.count());
  for (int position = 0; position < grid.count(); ++position) {
    const Rect patch = grid.patch(position);
    for (const Pair& pair : pairs) {
      if (pair.shows(patch)) groups[position].push_back({&pair, patch, patch * training.scale()});
    }
  }
  return compile_groups(std::move(groups), source.aligned() ? 1 : 500, training);
}

Matrix train_photo_maps(const Training& training) {
  std::vector<Pair> pairs = training.pairs.as_in_photos(training.pairs.copies_for(1500));
  std::vector<std::vector<Example>> groups(kPhotoMaps);
  for (Pair& pair : pairs) {
    const PhotoMapChooser choose(pair.to_frame, training.low_frame());
    const Size size = size_of(pair.low);
    pair.low = with_window_margin(pair.low);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        groups[choose(x, y)].push_back(
            {&pair, {x, y, kWindowSide, kWindowSide}, Rect{x, y, 1, 1} * training.scale()});
      }
    }
  }
  return compile_groups(std::move(groups), 2000, training);
}

void train_patch_pairs(const Training& training) {
  // Half precision would cost a tenth of a grey level, and the maps are small.
  put_matrix(training.model, "frame_maps", train_frame_maps(training), Precision::single);
  put_matrix(training.model, "photo_maps", train_photo_maps(training), Precision::single);
}

class PatchPairs final : public LumaMethod {
 public:
  PatchPairs(const ModelFile& model, const Settings& settings)
      : LumaMethod(model.info()),
        camera_(typical_camera(model.info().degradation)),
        grid_(frame(), patch_shape(settings)),
        frame_maps_(get_matrix(model, "frame_maps", grid_.count() * (grid_.shape().area() + 1),
                               grid_.shape().area() * scale() * scale())),
        photo_maps_(
            get_matrix(model, "photo_maps", kPhotoMaps * (kWindowArea + 1), scale() * scale())) {}

 private:
  Plane enlarge_luma(const Plane& low, const Similarity& to_frame) const override {
    const Plane centred = low - kPatchOffset;
    const bool fills_frame = size_of(low) == frame() && to_frame == Similarity();
    Plane high = fills_frame ? on_frame(centred) : in_photo(centred, to_frame);
    high += kPatchOffset;
    if (fills_frame) return high;
    return back_project(high, low, camera_.shrinker(size_of(high), scale()), kPhotoTrust, 3);
  }

  /// `input` ends in a 1, for the map's constant row.
  static void apply(const Matrix& maps, int index, const Vector& input, Vector& output) {
    simd::weighted_sum(input.data(), columns_of(input), &maps(index * input.size(), 0),
                       columns_of(maps), output.data());
  }

  Plane on_frame(const Plane& low) const {
    Vector input = Vector::Ones(grid_.shape().area() + 1);
    return grid_.merge_each(scale(), [&](int position, Vector& pixels) {
      copy_patch(low, grid_.patch(position), input.data());
      apply(frame_maps_, position, input, pixels);
    });
  }

  Plane in_photo(const Plane& low, const Similarity& to_frame) const {
    const Plane padded = with_window_margin(low);
    const PhotoMapChooser choose(to_frame, frame());
    const PatchGrid each_pixel(size_of(low), {1, 0});
    Vector input = Vector::Ones(kWindowArea + 1);
    return each_pixel.merge_each(scale(), [&](int index, Vector& pixels) {
      const Rect pixel = each_pixel.patch(index);
      copy_patch(padded, {pixel.x, pixel.y, kWindowSide, kWindowSide}, input.data());
      apply(photo_maps_, choose(pixel.x, pixel.y), input, pixels);
    });
  }

  Camera camera_;
  PatchGrid grid_;
  Matrix frame_maps_;
  Matrix photo_maps_;
};

}  // namespace

MethodSpec patch_pairs_method() {
  return {.name = "patch-pairs",
          .summary = "Weighted patch pairs at fixed positions (Moallem et al.)",
          .family = MethodSpec::Family::patches,
          .options = {patch_option("5"),
                      overlap_option("-1"),
                      {"ridge", OptionSpec::Type::number, "10",
                       "Added to the diagonal of V, in squared grey levels", 1e-3, 1e9}},
          .train = train_patch_pairs,
          .load = load_as<PatchPairs>};
}

}  // namespace facesr
