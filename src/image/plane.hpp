#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "image/geometry.hpp"

namespace facesr {

/// One channel in grey levels (0 to 255, whatever the file's depth), indexed (y, x).
using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A picture being worked on: one plane for grey, three for RGB, and sometimes alpha after them.
using Planes = std::vector<Plane>;

inline int width_of(const Plane& plane) { return static_cast<int>(plane.cols()); }
inline int height_of(const Plane& plane) { return static_cast<int>(plane.rows()); }
inline Size size_of(const Plane& plane) { return {width_of(plane), height_of(plane)}; }

/// The block of `plane` under `area`; writable if the plane is.
template <class AnyPlane>
auto part(AnyPlane& plane, Rect area) {
  return plane.block(area.y, area.x, area.height, area.width);
}

template <class Function>
Planes map_planes(const Planes& planes, const Function& function) {
  Planes results;
  results.reserve(planes.size());
  for (const Plane& plane : planes) results.emplace_back(function(plane));
  return results;
}

inline constexpr std::array kLumaWeights{0.299F, 0.587F, 0.114F};

/// BT.601 luma at full range. A grey picture is its own luma.
inline Plane luma(const Planes& colour) {
  if (colour.size() < 3) return colour[0];
  return kLumaWeights[0] * colour[0] + kLumaWeights[1] * colour[1] + kLumaWeights[2] * colour[2];
}

/// `area` of the plane, with the edge pixels repeated wherever it reaches outside.
Plane crop_replicating(const Plane& plane, Rect area);
inline Planes crop_replicating(const Planes& planes, Rect area) {
  return map_planes(planes, [area](const Plane& plane) { return crop_replicating(plane, area); });
}

/// Reads every channel. Throws on a float that is not finite.
Planes read_planes(const ImageView& image);

/// Reads the colour channels. What lies under transparent pixels is replaced by the nearby visible
/// colour, so that enlarging cannot pull it into view as a fringe.
Planes read_colour(const ImageView& image);
/// How far that colour is taken from.
inline constexpr int kBleedReach = 6;
inline int colour_reach(const ImageView& image) { return image.has_alpha() ? kBleedReach : 0; }

/// Rounds and clips the planes' pixels under `from` into `image`, starting at (`x`, `y`).
void write_planes(const Planes& planes, Rect from, Image& image, int x, int y);

Image to_image(const Planes& planes, Depth depth = Depth::uint8);

}  // namespace facesr
