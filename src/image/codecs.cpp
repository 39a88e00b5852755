#include "image/codecs.hpp"

#include <turbojpeg.h>
#include <webp/decode.h>
#include <webp/encode.h>

#include <memory>

#include "base/fail.hpp"

namespace facesr {
namespace {

Planes through_jpeg(const Planes& planes, int quality, int colour_sampling) {
  Image image = to_image(planes);
  auto* pixels = reinterpret_cast<unsigned char*>(image.data());
  const int format = image.channels() == 1 ? TJPF_GRAY : TJPF_RGB;
  const int sampling = image.channels() == 1 ? TJSAMP_GRAY : colour_sampling;
  const std::unique_ptr<void, int (*)(tjhandle)> codec(tjInitTransform(), tjDestroy);
  unsigned long length = tjBufSize(image.width(), image.height(), sampling);
  std::vector<unsigned char> buffer(length);
  unsigned char* jpeg = buffer.data();
  if (tjCompress2(codec.get(), pixels, image.width(), 0, image.height(), format, &jpeg, &length,
                  sampling, quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0 ||
      tjDecompress2(codec.get(), jpeg, length, pixels, image.width(), 0, image.height(), format,
                    TJFLAG_ACCURATEDCT) != 0) {
    fail(ErrorCode::bad_picture, "the JPEG step failed: {}", tjGetErrorStr2(codec.get()));
  }
  return read_planes(image);
}

Planes through_webp(const Planes& planes, int quality) {
  if (planes.size() == 1) return {luma(through_webp(Planes(3, planes[0]), quality))};
  Image image = to_image(planes);
  auto* pixels = reinterpret_cast<std::uint8_t*>(image.data());
  const int stride = 3 * image.width();
  std::uint8_t* webp = nullptr;
  const std::size_t length = WebPEncodeRGB(pixels, image.width(), image.height(), stride,
                                           static_cast<float>(quality), &webp);
  const std::unique_ptr<void, void (*)(void*)> owner(webp, WebPFree);
  if (WebPDecodeRGBInto(webp, length, pixels, image.byte_count(), stride) == nullptr)
    fail(ErrorCode::bad_picture, "the WebP step failed");
  return read_planes(image);
}

}  // namespace

Planes Codec::round_trip(const Planes& planes) const {
  const Size size = size_of(planes[0]);
  const Planes placed =
      crop_replicating(planes, {-column, -row, size.width + column, size.height + row});
  return crop_replicating(
      format == Format::webp
          ? through_webp(placed, quality)
          : through_jpeg(placed, quality, format == Format::jpeg ? TJSAMP_420 : TJSAMP_444),
      {column, row, size.width, size.height});
}

}  // namespace facesr
