#pragma once

#include <functional>

#include "base/random.hpp"
#include "base/settings.hpp"
#include "base/workers.hpp"
#include "trainer/torch_network.hpp"

namespace facesr {

/// Scores a network on some examples, when a share `progress` of the run is done.
using Exercise = std::function<torch::Tensor(const TorchNetwork&, double progress, Random&)>;

/// What a network is to learn. The training loop knows nothing else about it.
class Task {
 public:
  virtual ~Task() = default;

  /// Between them they have every layer.
  virtual std::vector<Graph> graphs() const = 0;
  /// The layers of an adversary, which learns too, but is left out of the finished model.
  virtual std::vector<Layer> aids() const { return {}; }

  /// Makes the examples for one part of a step. Draws are numbered through the whole run, and
  /// several are made at once.
  virtual Exercise draw(std::int64_t number, Random& random) const = 0;

  /// How the network does on examples that it never trains on, in words.
  virtual std::string validate(const TorchNetwork& network, const Workers& workers) const = 0;
};

/// How many parts a step has. Their losses are averaged.
inline int parts_in_a_step(const Settings& settings) {
  constexpr int kUsualPart = 16;
  const int given = settings.integer("parts");
  return given > 0 ? given : (settings.integer("batch") + kUsualPart - 1) / kUsualPart;
}

}  // namespace facesr
