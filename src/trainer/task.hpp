#pragma once

#include "base/random.hpp"
#include "base/workers.hpp"
#include "trainer/torch_network.hpp"

namespace facesr {

/// What a network is to learn. The training loop knows nothing else about it.
class Task {
 public:
  virtual ~Task() = default;

  /// Between them they have every layer.
  virtual std::vector<Graph> graphs() const = 0;

  /// How many parts a step has. They run side by side, and their losses are averaged.
  virtual int parts() const = 0;
  /// Draws the examples of a part, and scores the network on them. Parts are numbered through the
  /// whole run, of which a share `progress` is done.
  virtual torch::Tensor loss(const TorchNetwork& network, std::int64_t part, double progress,
                             Random& random) const = 0;

  /// How the network does on examples that it never trains on, in words.
  virtual std::string validate(const TorchNetwork& network, const Workers& workers) const = 0;
};

}  // namespace facesr
