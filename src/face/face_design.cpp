#include "face/face_design.hpp"

#include <fmt/core.h>

#include "face/boxes.hpp"
#include "face/pyramid.hpp"

namespace facesr::face_design {
namespace {

/// The size in pixels of one unit of the sweep's frames.
constexpr float kSweepUnit = 14;
/// No face is this many times the size of its frame, and exp() of a wild output would overflow.
constexpr float kLargestLogSize = 1.5F;

class Builder {
 public:
  explicit Builder(std::string prefix) : prefix_(std::move(prefix)) {}

  int stem(int channels) {
    return graph.convolve(prefix_ + "stem", graph.input(kInputChannels, 2), {channels, 2}, 3,
                          Layer::Write::rectify);
  }

  /// A new map at half the resolution, after some residual blocks.
  int stage(int from, int channels, int blocks, Layer::Write write = Layer::Write::replace) {
    const int stride = 2 * graph.map(from).stride;
    const int map = graph.convolve(fmt::format("{}down{}", prefix_, stride), from,
                                   {channels, stride}, 2, write);
    for (int i = 0; i < blocks; ++i) block(map);
    return map;
  }

  void block(int map) {
    const std::string name = fmt::format("{}block{}", prefix_, blocks_++);
    graph.add(name + ".b",
              graph.convolve(name + ".a", map, graph.map(map), 3, Layer::Write::rectify), map);
  }

  Graph finish(int map, int kernel) {
    graph.output(
        graph.convolve(prefix_ + "tail", map, {kOutputChannels, graph.map(map).stride}, kernel));
    return std::move(graph);
  }

  Graph graph;

 private:
  std::string prefix_;
  int blocks_ = 0;
};

Graph sweep() {
  Builder net("sweep.");
  const int fine = net.stage(net.stem(16), 32, 1);
  net.graph.add("sweep.up", net.stage(fine, 64, 2), fine, 1);
  net.block(fine);
  return net.finish(fine, 3);
}

Graph judge() {
  Builder net("judge.");
  int map = net.stage(net.stage(net.stage(net.stem(32), 32, 2), 64, 3), 96, 2);
  for (int i = 0; i < 2; ++i) map = net.stage(map, 128, 0, Layer::Write::rectify);
  return net.finish(map, 1);
}

bool is_mirrored(const cv::Matx23f& frame) { return frame(0, 0) < 0; }

}  // namespace

std::vector<Graph> graphs() { return {sweep(), judge()}; }

float size_of_face(const Box& box) { return std::sqrt(area_of(box)); }

cv::Matx23f frame_of_cell(int column, int row) {
  const auto middle = [](int cell) { return (static_cast<float>(cell) + 0.5F) * kSweepStride; };
  return {kSweepUnit, 0, middle(column), 0, kSweepUnit, middle(row)};
}

cv::Matx23f frame_of_candidate(const Box& candidate, bool mirrored) {
  const float unit = size_of_face(candidate);
  const auto [x, y] = centre_of(candidate);
  return {mirrored ? -unit : unit, 0, x, 0, unit, y};
}

cv::Matx23f close_up_of(const cv::Matx23f& frame) {
  constexpr float kEdge = -kCloseUpSide / 2.F / kCloseUpUnit;
  const auto [x, y] = apply(frame, {kEdge, kEdge});
  return {frame(0, 0) / kCloseUpUnit, 0, x, 0, frame(1, 1) / kCloseUpUnit, y};
}

void write_input(const cv::Mat& pixels, float* input) {
  // In logarithms, a dark picture has the same contrasts as a bright one.
  static const std::array<float, 256> kLog = [] {
    std::array<float, 256> table{};
    for (int i = 0; i < 256; ++i) table[i] = 1.5F * std::log((static_cast<float>(i) + 6) / 90);
    return table;
  }();
  // A grey picture reads its one channel three times.
  const int step = pixels.channels(), green = step / 3, blue = 2 * green;
  for (int y = 0; y < pixels.rows; y += 2) {
    const std::array rows{pixels.ptr<std::uint8_t>(y), pixels.ptr<std::uint8_t>(y + 1)};
    for (int x = 0; x < pixels.cols; x += 2, input += kInputChannels) {
      int reds = 2, greens = 2, blues = 2;
      for (int i = 0; i < 4; ++i) {
        const std::uint8_t* pixel = rows[i / 2] + static_cast<std::ptrdiff_t>(x + i % 2) * step;
        input[i] = kLog[(77 * pixel[0] + 150 * pixel[green] + 29 * pixel[blue] + 128) >> 8];
        reds += pixel[0], greens += pixel[green], blues += pixel[blue];
      }
      input[4] = 2 * (kLog[reds / 4] - kLog[greens / 4]);
      input[5] = 2 * (kLog[blues / 4] - kLog[greens / 4]);
      // The finest detail would be lost beside the brightness.
      input[6] = 2 * (input[0] + input[2] - input[1] - input[3]);
      input[7] = 2 * (input[0] + input[1] - input[2] - input[3]);
    }
  }
}

Landmarks with_sides_swapped(const Landmarks& landmarks) {
  return {landmarks[1], landmarks[0], landmarks[2], landmarks[4], landmarks[3]};
}

std::array<float, kOutputChannels> encode(const Face& face, const cv::Matx23f& frame) {
  std::array<float, kOutputChannels> output{};
  const auto put = [&](int place, Point point) {
    output[place] = (point.x - frame(0, 2)) / frame(0, 0);
    output[place + 1] = (point.y - frame(1, 2)) / frame(1, 1);
  };
  put(kCentre, centre_of(face.box));
  output[kLogSize] = std::log(face.box.width / frame(1, 1));
  output[kLogSize + 1] = std::log(face.box.height / frame(1, 1));
  const Landmarks& points = face.landmarks.value();
  const Landmarks seen = is_mirrored(frame) ? with_sides_swapped(points) : points;
  for (int i = 0; i < std::ssize(seen); ++i) put(kLandmarks + 2 * i, seen[i]);
  return output;
}

Face decode(const float* output, const cv::Matx23f& frame) {
  const auto point = [&](int place) { return apply(frame, {output[place], output[place + 1]}); };
  const auto length = [&](int place) {
    return frame(1, 1) * std::exp(std::clamp(output[place], -kLargestLogSize, kLargestLogSize));
  };
  Landmarks seen;
  for (int i = 0; i < std::ssize(seen); ++i) seen[i] = point(kLandmarks + 2 * i);
  return {box_around(point(kCentre), length(kLogSize), length(kLogSize + 1)),
          1 / (1 + std::exp(-output[kLogit] - kPriorLogit)),
          is_mirrored(frame) ? with_sides_swapped(seen) : seen};
}

std::vector<Face> peaks_in(const float* output, Size pixels, float min_score) {
  const Size cells = pixels / kSweepStride;
  const auto cell = [&](int column, int row) {
    return output + (static_cast<std::ptrdiff_t>(row) * cells.width + column) * kOutputChannels;
  };
  const float least = std::log(min_score / (1 - min_score)) - kPriorLogit;
  std::vector<Face> peaks;
  for (int row = 0; row < cells.height; ++row) {
    for (int column = 0; column < cells.width; ++column) {
      const float logit = cell(column, row)[kLogit];
      if (!(logit >= least)) continue;
      const Rect near = intersect(grow({column, row, 1, 1}, 1), whole(cells));
      bool highest = true;
      for (int y = near.y; y < near.y + near.height; ++y) {
        for (int x = near.x; x < near.x + near.width; ++x) highest &= cell(x, y)[kLogit] <= logit;
      }
      if (highest) peaks.push_back(decode(cell(column, row), frame_of_cell(column, row)));
    }
  }
  return peaks;
}

}  // namespace facesr::face_design
