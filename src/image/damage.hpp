#pragma once

#include "base/random.hpp"
#include "image/plane.hpp"

/// What lenses, sensors, cameras' software and prints do to grey or RGB planes. Lengths are in the
/// planes' pixels. None of these moves the picture or changes its size.
namespace facesr::damage {

/// Point spread functions, centred and summing to 1.
Plane oval_spread(float long_sigma, float short_sigma, float angle);
Plane disc_spread(float radius);
/// A path of `length` that turns through `bend` radians on its way.
Plane motion_spread(float length, float angle, float bend);
void blur(Planes& planes, const Plane& spread);

struct Noise {
  /// In grey levels, at mid-grey.
  float sigma = 0;
  /// From 0, the same everywhere, to 1, photon noise that vanishes in black.
  float shot = 0;
  /// From 0, the same in every channel as film grain is, to 1, independent.
  float colour = 1;
  /// The Gaussian sigma of its clumps; 0 for white noise.
  float clumping = 0;
};
void add_noise(Planes& planes, const Noise& noise, Random& random);

/// Keeps one colour at each pixel, as a Bayer sensor does, and interpolates the others.
void demosaic(Planes& planes, bool along_edges);
/// Smooths whatever varies by less than about `threshold` grey levels.
void denoise(Planes& planes, float threshold);
/// An unsharp mask, on each channel or on luma alone.
void sharpen(Planes& planes, float sigma, float amount, bool luma_only);
/// Blurs the colour and not the luma, as analogue video and noise reduction do.
void bleed_colour(Planes& planes, float sigma_across, float sigma_down);
/// Drops every other row and interpolates it, as a simple deinterlacer does.
void keep_one_field(Planes& planes);
/// Ink dots `period` apart, at a different angle for each channel. `depth` is from 0 to 1.
void halftone(Planes& planes, float period, float angle, float depth);
/// Rounds each channel to steps of `step`, with or without an ordered dither.
void posterise(Planes& planes, float step, bool dither);
/// Reduces to a palette fitted to the picture, passing on a share `diffusion` of each error.
void palettise(Planes& planes, int colours, float diffusion, Random& random);
/// Light and dark specks, such as dust and hot pixels, on a share `density` of the pixels.
void speckle(Planes& planes, float density, Random& random);

}  // namespace facesr::damage
