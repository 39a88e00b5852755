#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace facesr {

/// Seeded randomness. Parallel work takes one `stream` per item, so threads cannot change results.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : engine_(seed * 0x9E3779B97F4A7C15ULL + stream) {}

  float uniform(float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(engine_);
  }
  /// Every ratio between the two is as likely as any other.
  float log_uniform(float low, float high) { return low * std::pow(high / low, uniform(0, 1)); }
  float normal(float sigma = 1) { return sigma * normal_(engine_); }
  bool chance(float probability) { return uniform(0, 1) < probability; }
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  template <class Choice>
  Choice one_of(std::initializer_list<Choice> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::vector<int> permutation(std::size_t count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), engine_);
    return order;
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<float> normal_;
};

}  // namespace facesr
