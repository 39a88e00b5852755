#pragma once

#include <cstdint>

/// The library's own hot loops, compiled for each instruction set and chosen at run time.
namespace facesr::simd {

/// out[i] = the sum over k of weights[k] * rows[k * length + i].
void weighted_sum(const float* weights, int count, const float* rows, int length, float* out);

/// The same over rows in half precision, which halves the memory that large models stream.
void weighted_sum(const float* weights, int count, const std::uint16_t* rows, int length,
                  float* out);

/// Adds a packed `side` x `side` patch into a plane whose rows are `stride` floats apart.
void add_patch(const float* patch, int side, float* plane, int stride);

/// out[i] += factor * in[i].
void add_scaled(float factor, const float* in, int length, float* out);

/// For each of `count` rows of 2 * `width` values: its first half, times x / (1 + |x|) of its
/// second half.
void gate(const float* rows, int count, int width, float* out);
/// The same, rounded to bfloat16.
void gate(const float* rows, int count, int width, std::uint16_t* out);

/// For the lasso: as `level` falls at rate 1 and each value at its slope, out[i] is 1 over the
/// distance to where the value's magnitude meets the level, times `open[i]`.
void meeting_rates(const float* values, const float* slopes, const float* open, float level,
                   int length, float* out);

/// The first index at which the absolute value is largest.
int index_of_largest_magnitude(const float* values, int length);

}  // namespace facesr::simd
