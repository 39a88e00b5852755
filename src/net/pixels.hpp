#pragma once

#include <span>

#include "image/plane.hpp"

/// How pictures go into a restoring network, and how its detail comes out.
namespace facesr {

/// The input is (grey level - kMidGrey) / kInputUnit; the output is in units of kDetailUnit.
/// Powers of two keep 8-bit pixels exact in bfloat16.
inline constexpr float kMidGrey = 128;
inline constexpr float kInputUnit = 64;
inline constexpr float kDetailUnit = 16;

/// Writes a grey or RGB picture to the first input as interleaved RGB, and a halving of it to each
/// further one.
void write_inputs(const Planes& picture, std::span<float* const> inputs);

/// How much of a network's detail each pixel of a picture takes, from 0 to 1. Where nothing varies
/// there is nothing to restore: solid colours stay exact, and neutral areas stay neutral.
struct DetailGain {
  DetailGain(const Planes& picture, int radius);

  Plane luma;
  Plane colour;
};

/// Adds an output of the given stride to `high`, an enlargement of the picture that `gain` is for.
void add_detail(const float* output, int stride, const DetailGain& gain, Planes& high);

}  // namespace facesr
