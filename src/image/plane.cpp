#include "image/plane.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

float grey_levels_per_unit(Depth depth) {
  return depth == Depth::uint8 ? 1.F : depth == Depth::uint16 ? 1.F / 257 : 255.F;
}

template <class Sample>
Plane read_channel(const ImageView& image, int channel) {
  const Strides strides = image.strides();
  const float unit = grey_levels_per_unit(image.depth());
  Plane plane(image.height(), image.width());
  for (int y = 0; y < image.height(); ++y) {
    const std::byte* row = image.data() + y * strides.row + channel * strides.channel;
    for (int x = 0; x < image.width(); ++x) {
      Sample sample;
      std::memcpy(&sample, row + x * strides.pixel, sizeof sample);  // It may be unaligned.
      plane(y, x) = unit * static_cast<float>(sample);
    }
  }
  return plane;
}

}  // namespace

Plane crop_replicating(const Plane& plane, Rect area) {
  if (intersect(area, whole(size_of(plane))) == area) return part(plane, area);
  Plane result(area.height, area.width);
  for (int y = 0; y < area.height; ++y) {
    const float* row = &plane(std::clamp(area.y + y, 0, height_of(plane) - 1), 0);
    for (int x = 0; x < area.width; ++x) {
      result(y, x) = row[std::clamp(area.x + x, 0, width_of(plane) - 1)];
    }
  }
  return result;
}

Planes read_planes(const ImageView& image) {
  Planes planes;
  for (int channel = 0; channel < image.channels(); ++channel) {
    if (image.depth() == Depth::uint8) {
      planes.push_back(read_channel<std::uint8_t>(image, channel));
    } else if (image.depth() == Depth::uint16) {
      planes.push_back(read_channel<std::uint16_t>(image, channel));
    } else {
      planes.push_back(read_channel<float>(image, channel));
      require((planes.back() > -255 && planes.back() < 2 * 255).all(),
              "float pixels must be finite and run from 0 to 1");
    }
  }
  return planes;
}

Planes read_colour(const ImageView& image) {
  Planes colour = read_planes(image);
  if (!image.has_alpha()) return colour;
  const Plane alpha = colour.back().max(0.F) / 255;
  colour.pop_back();
  if (alpha.minCoeff() >= 1) return colour;

  constexpr float kSigma = kBleedReach / 3.F;
  const Plane coverage = gaussian_blur(alpha, kSigma) + 1e-12F;
  const Plane trust = (alpha * 16).min(1.F);  // Nearly clear pixels hold little more than rounding.
  for (Plane& plane : colour) {
    plane = trust * plane + (1 - trust) * gaussian_blur(alpha * plane, kSigma) / coverage;
  }
  return colour;
}

void write_planes(const Planes& planes, Rect from, Image& image, int x, int y) {
  cv::Mat target = as_mat(image)(cv::Rect(x, y, from.width, from.height));
  std::vector<cv::Mat> channels(planes.size());
  if (planes.size() == 1) channels[0] = target;
  for (std::size_t c = 0; c < planes.size(); ++c) {
    as_mat(planes[c])(as_cv(from))
        .convertTo(channels[c], target.depth(), 1 / grey_levels_per_unit(image.depth()));
    if (image.depth() == Depth::float32) channels[c] = cv::min(cv::max(channels[c], 0), 1);
  }
  if (planes.size() > 1) cv::merge(channels, target);
}

Image to_image(const Planes& planes, Depth depth) {
  Image image(size_of(planes[0]), static_cast<int>(planes.size()), depth);
  write_planes(planes, whole(image.size()), image, 0, 0);
  return image;
}

}  // namespace facesr
