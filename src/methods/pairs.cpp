#include "methods/pairs.hpp"

#include "face/boxes.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

struct View {
  Plane luma;
  Landmarks landmarks;
};

View view_of(const TrainingFace& source, int copy) {
  View view{luma(read_planes(source.picture)),
            source.face ? landmarks_of(*source.face) : Landmarks{}};
  if (copy % 2 == 1) {
    view.luma.rowwise().reverseInPlace();
    for (Point& point : view.landmarks) point.x = static_cast<float>(width_of(view.luma)) - point.x;
    std::swap(view.landmarks[0], view.landmarks[1]);
    std::swap(view.landmarks[3], view.landmarks[4]);
  }
  return view;
}

/// A small turn, zoom and shift about the frame's centre, each about `amount` of the frame.
Similarity jitter(Size frame, float amount, Random& random) {
  const Point centre = centre_of(as_box(whole(frame)));
  const std::complex<float> pivot(centre.x, centre.y);
  const std::complex<float> factor{1 + random.normal(2 * amount), random.normal(2 * amount)};
  const std::complex<float> shift{random.normal(amount), random.normal(amount)};
  return {factor, pivot - factor * pivot + shift * static_cast<float>(frame.width)};
}

}  // namespace

PairSource::PairSource(std::span<const TrainingFace> faces, const ModelInfo& info,
                       std::uint64_t seed, const Workers& workers)
    : faces_(faces), info_(info), seed_(seed), workers_(workers) {}

std::vector<Pair> PairSource::on_frame(int copies) const {
  return draw_all(aligned() ? &PairSource::from_crop : &PairSource::warped, copies);
}

std::vector<Pair> PairSource::as_in_photos(int copies) const {
  return draw_all(aligned() ? &PairSource::from_crop : &PairSource::unwarped, copies);
}

std::vector<Pair> PairSource::draw_all(Draw draw, int copies) const {
  std::vector<Pair> pairs(faces_.size() * copies);
  workers_.for_each("making pairs", pairs.size(), [&](int i) {
    Random random(seed_, i);
    Pair& pair = pairs[i] = (this->*draw)(faces_[i / copies], i % copies, random);
    pair.low = std::move(degrade_planes({pair.high}, info_.degradation, info_.scale, random)[0]);
  });
  return pairs;
}

Pair PairSource::from_crop(const TrainingFace& source, int copy, Random& random) const {
  Plane high = view_of(source, copy).luma;
  if (copy < 2) return {.high = std::move(high)};
  return {.high = warp(high, jitter(info_.frame, 0.015F, random), info_.frame)};
}

Pair PairSource::warped(const TrainingFace& source, int copy, Random& random) const {
  const View view = view_of(source, copy);
  const Similarity to_frame =
      jitter(info_.frame, 0.01F, random).after(Similarity::fit(view.landmarks, info_.landmarks));
  Pair pair{.high = warp(view.luma, to_frame, info_.frame)};

  const Similarity to_source = to_frame.inverse().after({static_cast<float>(info_.scale)});
  const Box photo = as_box(whole(size_of(view.luma)));
  const Size low = info_.frame / info_.scale;
  pair.inside = Plane::NullaryExpr(low.height, low.width, [&](Eigen::Index y, Eigen::Index x) {
    const Point point = to_source({static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
    return shared_area(photo, box_around(point, 1, 1));
  });
  return pair;
}

Pair PairSource::unwarped(const TrainingFace& source, int copy, Random& random) const {
  const View view = view_of(source, copy);
  const auto scale = static_cast<float>(info_.scale);
  const Box& box = source.face->box;
  const float largest = std::min(4 * kLargestFace, box.width);
  const float smallest = std::min(4 * kSmallestFace, largest);
  const float width = smallest * std::pow(largest / smallest, random.uniform(0, 1));
  // Source pixels to one low-resolution pixel.
  const float step = scale * box.width / width;

  const Similarity to_frame = Similarity::fit(view.landmarks, info_.landmarks);
  const Point centre = to_frame.inverse()(centre_of(as_box(whole(info_.frame))));
  Rect area = intersect(enclose(box_around(centre, 1.5F * box.width, 1.8F * box.width)),
                        whole(size_of(view.luma)));
  const auto steps_in = [&](int length) {
    return std::max(1, static_cast<int>(static_cast<float>(length) / step));
  };
  const Size low{steps_in(area.width), steps_in(area.height)};
  area.width = std::min(area.width, static_cast<int>(static_cast<float>(low.width) * step));
  area.height = std::min(area.height, static_cast<int>(static_cast<float>(low.height) * step));

  const Similarity to_source{step, {static_cast<float>(area.x), static_cast<float>(area.y)}};
  return {.high = resize(Plane(part(view.luma, area)), low * info_.scale, Kernel::lanczos),
          .to_frame = Similarity{1 / scale}
                          .after(jitter(info_.frame, 0.015F, random))
                          .after(to_frame.after(to_source))};
}

}  // namespace facesr
