#include "net/restoring_network.hpp"

#include "image/resample.hpp"
#include "net/pixels.hpp"

namespace facesr {

RestoringNetwork::RestoringNetwork(Restorer design, const ModelFile& model)
    : design_(std::move(design)), routes_(design_.routes()), runtime_(graphs_of(routes_), model) {}

Planes RestoringNetwork::restore(const Planes& low, int scale, float face_width,
                                 const WriteEvidence& evidence) const {
  const auto [level, share_of_next] = design_.level_for(face_width);
  Planes high = follow(route_for(level, scale), low, evidence);
  if (share_of_next == 0) return high;
  Planes next = follow(route_for(level + 1, scale), low, evidence);
  if (size_of(next[0]) != size_of(high[0])) next = resize(next, size_of(high[0]), Kernel::lanczos);
  for (std::size_t c = 0; c < high.size(); ++c) high[c] += share_of_next * (next[c] - high[c]);
  return high;
}

const Route& RestoringNetwork::route_for(int level, int scale) const {
  const int known = design_.scale_for(level, scale);
  return *std::ranges::find_if(
      routes_, [&](const Route& route) { return route.level == level && route.scale() == known; });
}

Planes RestoringNetwork::follow(const Route& route, const Planes& low,
                                const WriteEvidence& evidence) const {
  const Graph& graph = route.graph;
  const Size size = size_of(low[0]);
  const Size padded{round_up(size.width, graph.granule()), round_up(size.height, graph.granule())};
  Planes picture = crop_replicating(low, whole(padded));
  const DetailGain gain(picture, design_.detail_radius(route.level));
  const auto fill = [&](NetRuntime::Maps inputs) {
    if (evidence) evidence(route.level, padded, inputs[0]);
    write_inputs(picture, inputs.subspan(evidence ? 1 : 0));
  };
  // Each exit builds on the one before.
  const auto take = [&](NetRuntime::Maps outputs) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (const int scale = route.exits[i].scale; scale > 1)
        picture = resize(picture, padded * scale);
      add_detail(outputs[i], graph.map(graph.outputs()[i]).stride, gain, picture);
    }
  };
  runtime_.run(static_cast<int>(&route - routes_.data()), padded, fill, take);
  return padded == size ? std::move(picture)
                        : crop_replicating(picture, whole(size * route.scale()));
}

}  // namespace facesr
