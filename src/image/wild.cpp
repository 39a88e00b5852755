#include "image/wild.hpp"

#include <numbers>
#include <utility>

#include "image/codecs.hpp"
#include "image/damage.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

using Shot = Degradation::Shot;

/// A picture keeps about this many real pixels a side; with fewer, no face could be made out.
constexpr float kFewestRealPixels = 13;
constexpr float kMostCoarseness = 12;

/// Appends stages in the order that they befall a picture. Every range here was chosen by eye, to
/// span what cameras and apps do; none is fitted to test pictures.
class History {
 public:
  History(Size low, int scale, Random& random)
      : random_(random),
        room_(std::clamp(static_cast<float>(std::min(low.width, low.height)) / kFewestRealPixels,
                         1.F, kMostCoarseness)),
        result_{.scale = scale, .clean = true} {}

  Degradation draw() && {
    // The size of a recorded pixel, and of the lens's blur, in pixels of the result.
    float pixel = 1, lens = 1;
    if (random_.chance(std::min(0.75F, (room_ - 1) / 4))) {
      lens = random_.log_uniform(std::min(1.3F, room_), room_);
      if (random_.chance(0.55F)) pixel = random_.chance(0.4F) ? std::round(lens) : lens;
    } else if (random_.chance(0.2F)) {
      pixel = 1 / random_.log_uniform(1, std::min(3.F, static_cast<float>(result_.scale)));
    }
    const bool out_of_focus = lens > 1 && pixel == 1;
    const bool enlarged = pixel > 1;
    const float exposure = random_.chance(0.06F) ? random_.log_uniform(0.15F, 0.6F) : 1;

    if (out_of_focus || random_.chance(enlarged ? 0.35F : 0.62F)) optics(lens, out_of_focus);
    // Some pictures were sound until they were enlarged.
    const bool recorded = !enlarged || random_.chance(0.7F);
    std::vector<Degradation::Stage> outer = std::exchange(result_.stages, {});
    if (recorded) camera(exposure);
    resize_around(pixel, std::exchange(result_.stages, std::move(outer)));

    if (lens > 1 && random_.chance(out_of_focus ? 0.35F : 0.2F)) print();
    if (enlarged && random_.chance(0.1F)) sharpen(pixel);
    if (random_.chance(pixel != 1 ? 0.5F : 0.08F)) save(0.7F);
    if (random_.chance(0.035F)) reduce_colours();
    return std::move(result_);
  }

 private:
  template <class Damage, class... Arguments>
  void add(Damage damage, const Arguments&... arguments) {
    result_.clean = false;
    result_.stages.emplace_back([=](Shot& shot) {
      if constexpr (std::is_invocable_v<Damage, Planes&, Arguments..., Random&>) {
        damage(shot.planes, arguments..., shot.random);
      } else {
        damage(shot.planes, arguments...);
      }
    });
  }

  float angle() { return random_.uniform(0, 2 * std::numbers::pi_v<float>); }

  /// `unit` is in pixels of the result.
  void optics(float unit, bool strong) {
    const float size =
        unit * static_cast<float>(result_.scale) * random_.uniform(strong ? 0.3F : 0.12F, 1);
    const float kind = random_.uniform(0, 1), direction = angle();
    if (kind < 0.5F) {
      const float squash = random_.chance(0.3F) ? random_.uniform(0.4F, 1) : 1;
      add(damage::blur, damage::oval_spread(size, size * squash, direction));
    } else if (kind < 0.74F) {
      add(damage::blur, damage::disc_spread(1.9F * size));
    } else {
      const float bend = random_.chance(0.4F) ? random_.normal(1.5F) : 0;
      add(damage::blur, damage::motion_spread(4.5F * size, direction, bend));
    }
  }

  /// Runs `inner` on pixels of size `pixel`, and resizes what it gives to the result's size.
  void resize_around(float pixel, std::vector<Degradation::Stage> inner) {
    using enum Kernel;
    if (pixel != 1) result_.clean = false;
    const Kernel there = random_.one_of({nearest, nearest, nearest, linear, bicubic, lanczos});
    const Kernel back = random_.one_of({nearest, linear, bicubic, bicubic, lanczos});
    // Whole pixels stay whole, at any phase, if the picture is padded to a multiple of them.
    const int block = pixel == std::round(pixel) ? static_cast<int>(pixel) : 1;
    const int x = random_.below(block), y = random_.below(block), scale = result_.scale;
    result_.stages.emplace_back([=, inner = std::move(inner)](Shot& shot) {
      const Size padded{round_up(shot.size.width + x, block),
                        round_up(shot.size.height + y, block)};
      const auto count = [pixel](int length) {
        return std::max(1, static_cast<int>(std::round(static_cast<float>(length) / pixel)));
      };
      shot.planes =
          resize(crop_replicating(shot.planes, Rect{-x, -y, padded.width, padded.height} * scale),
                 {count(padded.width), count(padded.height)}, there);
      for (const Degradation::Stage& stage : inner) stage(shot);
      if (pixel == 1) return;
      shot.planes = crop_replicating(resize(shot.planes, padded, back),
                                     {x, y, shot.size.width, shot.size.height});
    });
  }

  /// An `exposure` below 1 records a dark picture, which is brightened afterwards.
  void camera(float exposure) {
    const auto multiply = [](Planes& planes, float gain) {
      for (Plane& plane : planes) plane = (plane.max(0.F).min(255.F) * gain).round();
    };
    if (exposure < 1) add(multiply, exposure);
    const bool mosaic = random_.chance(0.14F);
    if (mosaic || random_.chance(0.5F)) {
      add(damage::add_noise,
          damage::Noise{.sigma = exposure * random_.log_uniform(1, mosaic ? 20 : 14),
                        .shot = random_.chance(0.5F) ? random_.uniform(0, 1) : 0,
                        .colour = mosaic ? 1 : random_.one_of({0.F, 0.5F, 1.F, 1.F}),
                        .clumping = random_.chance(0.2F) ? random_.uniform(0.3F, 0.9F) : 0});
    }
    if (mosaic) add(damage::demosaic, random_.chance(0.4F));
    if (random_.chance(0.1F)) add(damage::denoise, exposure * random_.log_uniform(3, 14));
    if (random_.chance(0.06F)) {
      const float across = random_.uniform(0.6F, 2.5F);
      add(damage::bleed_colour, across, across * random_.uniform(0.2F, 1));
    }
    if (random_.chance(0.02F)) add(damage::keep_one_field);
    if (random_.chance(0.26F)) sharpen(1);
    if (random_.chance(0.66F)) save(exposure < 1 ? 0.5F : 1);
    if (exposure < 1) add(multiply, 1 / exposure);
  }

  void sharpen(float unit) {
    const float sigma = unit * random_.log_uniform(0.55F, 2);
    const float amount = random_.log_uniform(0.3F, 2.2F);
    add(damage::sharpen, sigma, amount, random_.chance(0.4F));
  }

  /// `harshness`, up to 1, bounds how low the quality may be.
  void save(float harshness) {
    using enum Codec::Format;
    const Codec::Format format =
        random_.one_of({jpeg, jpeg, jpeg, jpeg, jpeg_full_colour, webp, webp, webp});
    // Nobody keeps a tiny picture at the very lowest qualities.
    const float range = harshness * std::min(90.F, 58 + 10 * room_);
    const Codec codec{.format = format,
                      .quality = 96 - static_cast<int>(random_.uniform(0, range)),
                      .column = random_.below(16),
                      .row = random_.below(16)};
    add([codec](Planes& planes) { planes = codec.round_trip(planes); });
  }

  void print() {
    if (random_.chance(0.25F)) {
      const float period = random_.log_uniform(2.3F, 2.3F + room_ / 2), direction = angle();
      add(damage::halftone, period, direction, random_.uniform(0.08F, 0.6F));
    }
    add(damage::add_noise, damage::Noise{.sigma = random_.log_uniform(2, 16),
                                         .colour = random_.one_of({0.F, 0.F, 0.5F, 1.F}),
                                         .clumping = random_.log_uniform(0.3F, 0.6F + room_ / 10)});
    if (random_.chance(0.15F)) add(damage::speckle, random_.log_uniform(0.0003F, 0.01F));
  }

  void reduce_colours() {
    const bool dither = random_.chance(0.6F);
    if (random_.chance(0.4F)) return add(damage::posterise, random_.log_uniform(8, 51), dither);
    add(damage::palettise, static_cast<int>(random_.log_uniform(8, 48)), dither ? 0.9F : 0.F);
  }

  Random& random_;
  /// How many times coarser than its grid the picture's real resolution may be.
  float room_;
  Degradation result_;
};

}  // namespace

Degradation draw_history(Size low, int scale, Random& random) {
  return History(low, scale, random).draw();
}

}  // namespace facesr
