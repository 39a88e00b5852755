#include "pipeline/training_set.hpp"

#include <map>

#include "base/fail.hpp"
#include "face/boxes.hpp"
#include "face/detector.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"
#include "methods/pairs.hpp"
#include "model/limits.hpp"
#include "net/restorer.hpp"

namespace facesr {
namespace {

using Family = MethodSpec::Family;

/// A face may be enlarged this much to fill the frame before it is too soft to learn from.
constexpr float kMostEnlargement = 1.25F;
constexpr int kLargestScene = 1024;
constexpr float kLargestNetworkFace = 480;

void check_frame(Size frame, int scale) {
  const auto fits = [scale](int side) { return side >= 2 * scale && side <= kMaxFrameSide; };
  require(fits(frame.width) && fits(frame.height) && frame / scale * scale == frame,
          "the frame is {}x{}, but its sides must be multiples of the scale, from {} to {}",
          frame.width, frame.height, 2 * scale, kMaxFrameSide);
}

/// The colours of `view` in 8 bits, shrunk by `zoom` if that is below one.
Image shrunk(const ImageView& view, float zoom) {
  if (zoom >= 1 && view.depth() == Depth::uint8 && !view.has_alpha()) return Image(view);
  const Planes colour = read_colour(view);
  if (zoom >= 1) return to_image(colour);
  const Box all = as_box(whole(view.size()));
  return to_image(resize(colour, size_of(enclose({0, 0, all.width * zoom, all.height * zoom})),
                         Kernel::lanczos));
}

}  // namespace

TrainingSet::TrainingSet(int picture_count, const Source& source, const TrainOptions& options,
                         int max_faces, const Workers& workers)
    : options_(options),
      spec_(find_method(options.method)),
      settings_(spec_.options, options.options),
      info_{
          .method = options.method,
          .scale = options.scale,
          .frame = options.frame.value_or(spec_.frame / std::max(options.scale, 1) * options.scale),
          .degradation =
              options.degradation.empty() ? std::string(spec_.degradation) : options.degradation,
          .options = settings_.values(),
          .command = options.command,
          .data = options.data,
          .licence = options.licence} {
  require(spec_.family != Family::interpolator, "{} is an interpolator: it has nothing to train",
          spec_.name);
  check_scale(options.scale, 2);
  check_frame(info_.frame, info_.scale);
  typical_camera(info_.degradation);
  info_.landmarks = standard_landmarks(info_.frame);

  constexpr int kBatch = 128;
  const std::size_t wanted = max_faces > 0 ? max_faces : spec_.max_faces;
  const std::vector<int> order = Random(options.seed).permutation(picture_count);
  const Workers silent = workers.reporting_to({});
  std::vector<int> origins;
  int next = 0;
  while (next < picture_count && faces_.size() < wanted) {
    workers.report("reading faces",
                   std::max(static_cast<double>(next) / picture_count,
                            static_cast<double>(faces_.size()) / static_cast<double>(wanted)));
    const int count = std::min(kBatch, picture_count - next);
    std::vector<std::vector<TrainingFace>> found(count);
    std::vector<std::string> reasons(count);
    workers.for_each(count, [&](int i) {
      try {
        found[i] = faces_of(source(order[next + i]), silent);
      } catch (const Error& error) {
        reasons[i] = error.what();
      }
    });
    for (int i = 0; i < count && faces_.size() < wanted; ++i, ++next) {
      if (found[i].empty()) skipped_.push_back({order[next], reasons[i]});
      found[i].resize(std::min(found[i].size(), wanted - faces_.size()));
      std::ranges::move(found[i], std::back_inserter(faces_));
      origins.resize(faces_.size(), order[next]);
    }
  }
  unread_ = picture_count - next;
  if (!faces_.empty() && options.aligned && spec_.family == Family::patches) keep_one_size(origins);
  std::ranges::sort(skipped_, {}, &SkippedPicture::index);
  if (!faces_.empty()) describe_faces(silent);
}

std::vector<TrainingFace> TrainingSet::faces_of(const Image& picture,
                                                const Workers& workers) const {
  std::vector<TrainingFace> kept;
  if (options_.aligned) {
    if (options_.frame) {
      kept.push_back({to_image(resize(read_colour(picture), info_.frame))});
    } else {
      const Size size = picture.size() / info_.scale * info_.scale;
      check_frame(size, info_.scale);
      kept.push_back({shrunk(picture.view().crop(whole(size)), 1)});
    }
    return kept;
  }

  const bool network = spec_.family == Family::network;
  const float frame_face = face_width(info_.landmarks);
  const float least =
      network ? 8.F * static_cast<float>(info_.scale) : frame_face / kMostEnlargement;
  // Larger faces would only be shrunk again for every sample.
  const float most = network ? kLargestNetworkFace
                             : std::max(frame_face * 2, 64.F * static_cast<float>(info_.scale));
  std::string reason = "no face of 40 pixels or more was found";
  for (const Face& face : find_faces(picture, workers, {FaceSizes::large})) {
    if (face.box.width < least) {
      reason = fmt::format("its face is {:.0f} pixels wide, and {:.0f} are needed", face.box.width,
                           least);
    } else if (!network && in_profile(face)) {
      reason = "its face is in profile";
    } else {
      // A network also learns what is around a face, but not at the cost of a large one's memory.
      const float view = network && face.box.width < most / 2 ? 3 : 2;
      const Rect area = intersect(enclose(expand(face.box, view)), whole(picture.size()));
      Image crop = shrunk(picture.view().crop(area), most / face.box.width);
      const float zoom = static_cast<float>(crop.width()) / static_cast<float>(area.width);
      kept.push_back({std::move(crop), transformed(relative_to(area, face), zoom, {})});
    }
  }
  if (kept.empty() && !network) fail(ErrorCode::bad_picture, "{}", reason);
  if (kept.empty()) {
    const auto longer = static_cast<float>(std::max(picture.width(), picture.height()));
    kept.push_back({shrunk(picture, kLargestScene / longer)});
  }
  return kept;
}

void TrainingSet::keep_one_size(const std::vector<int>& origins) {
  std::map<std::pair<int, int>, int> counts;
  for (const TrainingFace& face : faces_) ++counts[{face.picture.width(), face.picture.height()}];
  const auto [width, height] =
      std::ranges::max_element(counts, {}, [](auto& entry) { return entry.second; })->first;
  info_.frame = {width, height};
  for (std::size_t i = 0; i < faces_.size(); ++i) {
    const Size size = faces_[i].picture.size();
    if (size == info_.frame) continue;
    skipped_.push_back(
        {origins[i], fmt::format("it is {}x{}, but most are {}x{}; --size resizes them all",
                                 size.width, size.height, width, height)});
  }
  std::erase_if(faces_,
                [&](const TrainingFace& face) { return face.picture.size() != info_.frame; });
}

void TrainingSet::describe_faces(const Workers& workers) {
  if (spec_.family == Family::network) {
    info_.min_face = 4;
    info_.max_face = Restorer(settings_, info_.scale).widest_face();
  } else if (!options_.aligned) {
    info_.min_face = 24 / info_.scale;
    info_.max_face = 200 / info_.scale;
  } else {
    // To use the model on photos we must know where these crops put a face: the mean face shows it.
    Plane mean = Plane::Zero(info_.frame.height, info_.frame.width);
    for (const TrainingFace& face : faces_) mean += luma(read_planes(face.picture));
    const std::vector<Face> found =
        find_faces(to_image({mean / static_cast<float>(faces_.size())}), workers);
    info_.landmarks = found.size() == 1 ? landmarks_of(found[0]) : standard_landmarks(info_.frame);
    const float width = face_width(info_.landmarks) / static_cast<float>(info_.scale);
    info_.min_face = std::max(1, static_cast<int>(width / 2));
    info_.max_face = std::min(kMaxFrameSide, static_cast<int>(width * 2) + 1);
  }
}

void TrainingSet::check_not_empty() const {
  if (faces_.empty()) {
    fail(ErrorCode::bad_picture, "no picture is fit to train on{}{}",
         skipped_.empty() ? "" : "; of the first, ", skipped_.empty() ? "" : skipped_[0].reason);
  }
}

Model TrainingSet::train(const Workers& workers) const {
  check_not_empty();
  ModelFile model(info_);
  spec_.train({PairSource(faces_, info_, options_.seed, workers), settings_, workers, options_.seed,
               model});
  return Model::from_bytes(model.serialize());
}

TrainResult train(std::span<const ImageView> pictures, const TrainOptions& options) {
  require(find_method(options.method).family != Family::network,
          "{0} is a network: train it with `facesr train -m {0}`", options.method);
  const Workers workers(options.threads, options.progress);
  const TrainingSet set(
      static_cast<int>(pictures.size()), [&](int index) { return Image(pictures[index]); }, options,
      std::numeric_limits<int>::max(), workers);
  return {set.train(workers), static_cast<int>(set.faces().size()), set.skipped()};
}

}  // namespace facesr
