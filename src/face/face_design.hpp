#pragma once

#include <opencv2/core.hpp>

#include "facesr/face.hpp"
#include "net/graph.hpp"

/// The detector's two networks and the meaning of their values, for the runtime and the trainer.
/// A thin one sweeps each level of a pyramid for candidates, and a larger one judges each in a
/// close-up that shows what is around it.
namespace facesr::face_design {

enum Network { kSweep, kJudge };
std::vector<Graph> graphs();

/// Both take a cell for each 2x2 pixels, and give this many values for each of their own cells.
inline constexpr int kInputChannels = 8;
inline constexpr int kOutputChannels = 16;
/// The logit, less `kPriorLogit`; the centre's offset; the logarithms of width and height; and from
/// the judge, the landmarks' offsets.
enum Output { kLogit, kCentre, kLogSize = kCentre + 2, kLandmarks = kLogSize + 2 };
/// An untrained network, which gives 0, then finds nothing.
inline constexpr float kPriorLogit = -3;

/// The geometric mean of its sides.
float size_of_face(const Box& box);

/// The sweep answers for every `kSweepStride` pixels, for faces of these sizes. A halving pyramid
/// then shows it every larger face at least once.
inline constexpr int kSweepStride = 4;
inline constexpr float kSmallestSwept = 8;
inline constexpr float kLargestSwept = 26;
/// The frame in which the sweep's cell at this place measures.
cv::Matx23f frame_of_cell(int column, int row);

inline constexpr int kCloseUpSide = 64;
/// The size of a candidate in its close-up.
inline constexpr float kCloseUpUnit = 24;
/// The frame in which the judge measures a candidate, and from it, where each pixel of the close-up
/// lies.
cv::Matx23f frame_of_candidate(const Box& candidate, bool mirrored);
cv::Matx23f close_up_of(const cv::Matx23f& frame);

/// Writes 8-bit grey or RGB pixels as a network's input.
void write_input(const cv::Mat& pixels, float* input);

/// Outputs are in a frame: a map, with no turn, from units of about a face's size to pixels.
std::array<float, kOutputChannels> encode(const Face& face, const cv::Matx23f& frame);
Face decode(const float* output, const cv::Matx23f& frame);

/// The sweep's cells that score at least `min_score`, and more than their neighbours.
std::vector<Face> peaks_in(const float* output, Size pixels, float min_score);

/// Each eye, and each corner of the mouth, becomes the other.
Landmarks with_sides_swapped(const Landmarks& landmarks);

}  // namespace facesr::face_design
