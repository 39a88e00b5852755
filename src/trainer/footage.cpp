#include "trainer/footage.hpp"

#include <Eigen/Geometry>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "image/damage.hpp"
#include "image/degradation.hpp"
#include "image/opencv.hpp"

namespace facesr {
namespace {

using Vector = Eigen::Vector2f;

/// Lengths here are in twentieths of a face, and times in frames from the reference.
constexpr float kUnitsInAFace = 20;

float any_angle(Random& random) { return random.uniform(0, 2 * std::numbers::pi_v<float>); }

Vector any_way(float length, Random& random) {
  return Eigen::Rotation2Df(any_angle(random)) * Vector(length, 0);
}

/// A part that moves by itself and may change its shade: an eyelid, a lip, or a cheek that turns.
struct Gesture {
  Plane extent;
  Vector stroke;
  float shade;
  float pace;
  float peak;
  /// As a blink is. Otherwise it swings to and fro.
  bool once;

  float progress(float time) const {
    const auto at = [this](float moment) {
      const float phase = pace * (moment - peak);
      return once ? std::exp(-phase * phase) : std::cos(phase);
    };
    return at(time) - at(0);
  }
};

class Performance {
 public:
  Performance(const Planes& scene, Planes stranger, float unit, Random& random)
      : scene_(scene),
        stranger_(std::move(stranger)),
        unit_(unit),
        side_(static_cast<float>(width_of(scene[0]))),
        columns_(Eigen::RowVectorXf::LinSpaced(width_of(scene[0]), 0, side_ - 1)
                     .replicate(height_of(scene[0]), 1)),
        rows_(columns_.transpose()),
        random_(random) {
    stranger_.resize(scene.size(), Plane(stranger_[0]));
    const float speed = random.chance(0.12F) ? 0 : random.log_uniform(0.03F, 1.2F);
    velocity_ = any_way(speed * unit, random);
    acceleration_ = any_way(random.uniform(0, 0.12F) * speed * unit, random);
    jitter_ = random.uniform(0, 0.5F) * std::min(speed, 0.5F) * unit;
    turn_ = random.normal(0.012F * speed);
    growth_ = random.normal(0.008F * speed);
    flicker_ = random.chance(0.3F) ? random.uniform(0, 0.02F) : 0;
    exposure_time_ = random.chance(0.4F) ? random.uniform(0.2F, 1) : 0;
    if (random.chance(0.75F)) plan_gestures(random.log_uniform(0.15F, 1));
    if (random.chance(0.4F)) figure_ = disc(somewhere(0.2F), random.uniform(8, 16) * unit);
    if (random.chance(0.1F)) {
      obstacle_ = {somewhere(0.7F), any_way(random.uniform(-2, 2) * unit, random),
                   random.log_uniform(2, 12) * unit};
    }
    if (random.chance(0.03F)) cut_ = random.normal(4);
  }

  /// What is in front of the camera.
  Planes at(float time) {
    if (cut_ != 0 && time / cut_ > 1) return stranger_;
    Planes planes = time == 0 ? scene_ : posed(time);
    if (const auto& [place, velocity, radius] = obstacle_; radius > 0) {
      const Plane cover = disc(place + time * velocity, radius);
      for (std::size_t c = 0; c < planes.size(); ++c)
        planes[c] += cover * (stranger_[c] - planes[c]);
    }
    return planes;
  }

  void smear(Planes& planes, float time) {
    const Vector path = exposure_time_ * (velocity_ + 2 * time * acceleration_ + shake());
    if (path.norm() > 1)
      damage::blur(planes, damage::motion_spread(path.norm(), std::atan2(path.y(), path.x()), 0));
  }

 private:
  struct Obstacle {
    Vector place = {0, 0};
    Vector velocity = {0, 0};
    float radius = 0;
  };

  Vector shake() {
    return Vector::NullaryExpr([this] { return random_.normal(jitter_); });
  }

  /// Within a share `reach` of the scene's side from its middle.
  Vector somewhere(float reach) {
    return Vector::NullaryExpr([&] { return side_ * (0.5F + random_.uniform(-reach, reach)); });
  }

  Plane disc(const Vector& centre, float radius) const {
    const Plane distance =
        ((columns_ - centre.x()).square() + (rows_ - centre.y()).square()).sqrt();
    return ((radius - distance) / 2).max(0.F).min(1.F);
  }

  void plan_gestures(float liveliness) {
    for (int left = 2 + random_.below(5); left > 0; --left) {
      const float size = random_.log_uniform(0.7F, 10) * unit_;
      const bool small = size < 2.5F * unit_;
      const Vector centre = somewhere(0.4F);
      const float stroke = liveliness * random_.uniform(0, small ? 0.9F : 0.4F) * size;
      gestures_.push_back(
          {.extent = (((columns_ - centre.x()).square() / 2 + (rows_ - centre.y()).square()) /
                      (-size * size))
                         .max(-20.F)
                         .exp(),
           .stroke = any_way(stroke, random_),
           .shade = random_.chance(0.5F) ? random_.normal(liveliness * (small ? 45.F : 8.F)) : 0,
           .pace = random_.log_uniform(0.05F, small ? 1 : 0.3F),
           .peak = random_.uniform(-10, 10),
           .once = small && random_.chance(0.5F)});
    }
  }

  Planes posed(float time) {
    const Vector middle(side_ / 2, side_ / 2);
    const Eigen::Affine2f motion =
        Eigen::Translation2f(middle - time * (velocity_ + time * acceleration_) + shake()) *
        Eigen::Rotation2Df(turn_ * time) * Eigen::Scaling(std::exp(growth_ * time)) *
        Eigen::Translation2f(-middle);
    const auto source = [&](int axis) -> Plane {
      return motion(axis, 0) * columns_ + motion(axis, 1) * rows_ + motion(axis, 2);
    };
    Plane across = source(0), down = source(1), shade = 0 * rows_;
    for (const Gesture& gesture : gestures_) {
      const Plane amount = gesture.progress(time) * gesture.extent;
      across += gesture.stroke.x() * amount;
      down += gesture.stroke.y() * amount;
      shade += gesture.shade * amount;
    }
    const auto moved = [&](const Plane& plane, int interpolation) {
      Plane result(plane.rows(), plane.cols());
      cv::remap(as_mat(plane), as_mat(result), as_mat(across), as_mat(down), interpolation,
                cv::BORDER_REFLECT);
      return result;
    };
    const Plane figure = figure_.size() > 0 ? moved(figure_, cv::INTER_LINEAR) : 0 * rows_ + 1;
    const float gain = 1 + random_.normal(flicker_);
    return map_planes(scene_, [&](const Plane& plane) -> Plane {
      return gain * (plane + figure * (moved(plane + shade, cv::INTER_CUBIC) - plane));
    });
  }

  const Planes& scene_;
  Planes stranger_;
  float unit_;
  float side_;
  Plane columns_;
  Plane rows_;
  Random& random_;
  Vector velocity_;
  Vector acceleration_;
  float jitter_;
  float turn_;
  float growth_;
  float flicker_;
  /// As a share of a frame.
  float exposure_time_;
  std::vector<Gesture> gestures_;
  /// What moves, against a background that does not. If it is empty, everything does.
  Plane figure_;
  Obstacle obstacle_;
  /// The time beyond which the stranger is shown, unless it is 0.
  float cut_ = 0;
};

Degradation draw_video_camera(Size size, int scale, Random& random) {
  if (random.chance(scale == 1 ? 0.6F : 0.25F))
    return draw_degradation("wild", size, scale, random);
  using enum Camera::Sampling;
  const Camera camera{.sampling = random.one_of({box, box, box, bicubic, aliased}),
                      .blur = std::max(0.F, random.uniform(-0.3F, 2.3F)),
                      .noise = random.log_uniform(0.7F, 9)};
  const auto record = [=, shrink = camera.shrinker(size * scale, scale),
                       colour = random.one_of({0.F, 0.5F, 1.F, 1.F})](Degradation::Shot& shot) {
    shot.planes = shrink(shot.planes);
    damage::add_noise(shot.planes, {.sigma = camera.noise, .colour = colour}, shot.random);
  };
  return {.scale = scale, .camera = camera, .stages = {record}};
}

}  // namespace

Footage::Footage(const Planes& scene, const Planes& stranger, const Script& script,
                 const VideoCodec& codec, Random& random) {
  Performance performance(scene, stranger, script.face_width / kUnitsInAFace, random);
  const Degradation camera =
      draw_video_camera(size_of(scene[0]) / script.scale, script.scale, random);
  const bool compressed = random.chance(0.8F);
  // A clip seldom starts at a key frame.
  const int lead = compressed ? random.below(2) : 0;
  std::vector<Planes> recorded;
  for (int index = -lead; index < script.frames; ++index) {
    const auto time = static_cast<float>(index - script.reference);
    Planes planes = performance.at(time);
    if (time == 0) truth = planes;
    performance.smear(planes, time);
    recorded.push_back(camera.apply(std::move(planes), random));
  }
  if (compressed) codec(recorded, random);
  for (const Planes& planes : std::span(recorded).subspan(lead)) frames.push_back(to_image(planes));
  clean = camera.clean && !compressed;
}

}  // namespace facesr
