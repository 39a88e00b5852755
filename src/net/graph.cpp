#include "net/graph.hpp"

#include <algorithm>

namespace facesr {

int Graph::input(int channels, int stride) {
  maps_.push_back({channels, stride});
  return inputs_.emplace_back(map_count() - 1);
}

int Graph::convolve(std::string name, int from, FeatureMap map, int kernel, Layer::Write write) {
  maps_.push_back(map);
  layers_.push_back({.name = std::move(name),
                     .from = from,
                     .to = map_count() - 1,
                     .inputs = maps_[from].channels,
                     .outputs = map.channels * (write == Layer::Write::gate ? 2 : 1),
                     .kernel = kernel,
                     .stride = map.stride / maps_[from].stride,
                     .write = write});
  return map_count() - 1;
}

void Graph::add(std::string name, int from, int to, int kernel) {
  const bool unfolds = maps_[to].stride < maps_[from].stride;
  layers_.push_back({.name = std::move(name),
                     .from = from,
                     .to = to,
                     .inputs = maps_[from].channels,
                     .outputs = maps_[to].channels * (unfolds ? 4 : 1),
                     .kernel = kernel,
                     .stride = unfolds ? 1 : maps_[to].stride / maps_[from].stride,
                     .write = unfolds ? Layer::Write::unfold_and_add : Layer::Write::add});
}

bool Graph::is_input(int map) const { return std::ranges::contains(inputs_, map); }

bool Graph::is_output(int map) const { return std::ranges::contains(outputs_, map); }

bool Graph::is_result(int map) const { return std::ranges::contains(results_, map); }

int Graph::reach() const {
  // How far beyond its own cell each map looks.
  std::vector<int> reaches(maps_.size());
  for (const Layer& layer : layers_) {
    const int stride = maps_[layer.from].stride;
    const int unfolding = std::max(0, stride - maps_[layer.to].stride);
    reaches[layer.to] =
        std::max(reaches[layer.to], reaches[layer.from] + layer.padding() * stride + unfolding);
  }
  int reach = 0;
  for (const int map : outputs_) reach = std::max(reach, reaches[map] + maps_[map].stride - 1);
  return reach;
}

int Graph::granule() const {
  constexpr int kWinogradTile = 4;
  return std::max(kWinogradTile, std::ranges::max(maps_, {}, &FeatureMap::stride).stride);
}

double Graph::multiply_adds() const {
  double sum = 0;
  for (const Layer& layer : layers_) {
    const int stride = maps_[layer.from].stride * layer.stride;
    sum += 1.0 * layer.inputs * layer.outputs * layer.kernel * layer.kernel / (stride * stride);
  }
  return sum;
}

}  // namespace facesr
