#include "io/picture_writer.hpp"

#include <unistd.h>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "image/plane.hpp"
#include "io/vips.hpp"

namespace facesr {
namespace {

using vips::VImage;

/// A copy at `depth`; with `flatten`, laid over white.
Image converted(const ImageView& image, Depth depth, bool flatten) {
  Image result(image.size(), image.channels() - (flatten ? 1 : 0), depth);
  for (const Rect& tile : split_into_tiles(whole(image.size()), {1024, 256})) {
    Planes planes = read_planes(image.crop(tile));
    if (flatten) {
      const Plane alpha = planes.back() / 255;
      planes.pop_back();
      for (Plane& plane : planes) plane = 255 + alpha * (plane - 255);
    }
    write_planes(planes, whole(size_of(tile)), result, tile.x, tile.y);
  }
  return result;
}

VImage as_vips(const ImageView& image, const Metadata& metadata) {
  const bool deep = image.depth() == Depth::uint16;
  const VipsBandFormat samples = deep                            ? VIPS_FORMAT_USHORT
                                 : image.depth() == Depth::uint8 ? VIPS_FORMAT_UCHAR
                                                                 : VIPS_FORMAT_FLOAT;
  const VipsInterpretation colour = deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  const VipsInterpretation grey = deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  const double resolution = metadata.pixels_per_mm > 0 ? metadata.pixels_per_mm : 72 / 25.4;
  const Strides strides = image.strides();
  VImage result =
      VImage::new_from_memory(const_cast<std::byte*>(image.data()), strides.row * image.height(),
                              static_cast<int>(strides.row / strides.pixel), image.height(),
                              image.channels(), samples)
          .crop(0, 0, image.width(), image.height())
          .copy(VImage::option()
                    ->set("interpretation", image.channels() >= 3 ? colour : grey)
                    ->set("xres", resolution)
                    ->set("yres", resolution));
  for (const auto& [name, block] : {std::pair(VIPS_META_ICC_NAME, &metadata.icc),
                                    std::pair(VIPS_META_EXIF_NAME, &metadata.exif),
                                    std::pair(VIPS_META_XMP_NAME, &metadata.xmp),
                                    std::pair(VIPS_META_IPTC_NAME, &metadata.iptc)}) {
    if (!block->empty())
      vips_image_set_blob_copy(result.get_image(), name, block->data(), block->size());
  }
  return result;
}

void encode_with_vips(const ImageView& image, const Metadata& metadata, const Format& format,
                      const Sink& sink) try {
  start_vips();
  VImage picture = as_vips(image, metadata);
  // A format without profiles is read as sRGB.
  if (!format.metadata && !metadata.icc.empty() && image.channels() >= 3) {
    picture = picture.icc_transform(
        "srgb",
        VImage::option()->set("embedded", true)->set("depth", 8 * bytes_per_sample(image.depth())));
  }
  auto* options = VImage::option()->set("in", picture);
  if (format.name == "TIFF")
    options->set("bigtiff", image.strides().row * image.height() > 3'500'000'000);
  if (is_heif(format)) options->set("bitdepth", image.depth() == Depth::uint8 ? 8 : 12);

  VipsBlob* blob = nullptr;
  if (format.name == "PNM") {
    const vips::VTarget target = vips::VTarget::new_to_memory();
    options->set("target", target)
        ->set("format",
              image.channels() == 1 ? VIPS_FOREIGN_PPM_FORMAT_PGM : VIPS_FOREIGN_PPM_FORMAT_PPM)
        ->set("strip", true);
    VImage::call(format.saver, options);
    g_object_get(target.get_target(), "blob", &blob, nullptr);
  } else {
    VImage::call_option_string(format.saver, format.save_options, options->set("buffer", &blob));
  }
  const std::unique_ptr<VipsArea, void (*)(VipsArea*)> encoded(VIPS_AREA(blob), vips_area_unref);
  sink({static_cast<const char*>(encoded->data), encoded->length});
} catch (const vips::VError& error) {
  fail_from_vips(ErrorCode::file, fmt::format("cannot encode the result as {}", format.name),
                 error);
}

}  // namespace

std::vector<std::string> encode_picture(const ImageView& image, const Metadata& metadata,
                                        const Format& format, const Sink& sink,
                                        const Workers& workers) {
  check_fits(image.size(), format);
  std::vector<std::string> notes;
  Depth depth = image.depth();
  if (8 * bytes_per_sample(depth) > format.bits) {
    depth = format.bits > 8 ? Depth::uint16 : Depth::uint8;
    notes.push_back(fmt::format("{} holds {} bits a sample, so the result was rounded to that",
                                format.name, format.bits));
  }
  const bool flatten = image.has_alpha() && !format.alpha;
  if (flatten)
    notes.push_back(
        fmt::format("{} holds no transparency, so the result is laid over white", format.name));
  if (format.name == "GIF") notes.emplace_back("GIF holds 256 colours, so the result was dithered");
  if (!format.metadata)
    notes.push_back(fmt::format("{} holds no profile, date or credit", format.name));

  const Image copy = flatten || depth != image.depth() ? converted(image, depth, flatten) : Image();
  const ImageView pixels = copy.empty() ? image : copy.view();
  if (format.name == "PNG") {
    write_png(pixels, metadata, sink, workers);
  } else {
    encode_with_vips(pixels, metadata, format, sink);
  }
  return notes;
}

std::vector<std::string> write_picture(const ImageView& image, const Metadata& metadata,
                                       const Format& format, const std::filesystem::path& path,
                                       bool overwrite, const Workers& workers) {
  const auto encode_to = [&](int descriptor) {
    return encode_picture(
        image, metadata, format, [&](std::string_view bytes) { write_all(descriptor, bytes); },
        workers);
  };
  if (path == "-") return encode_to(STDOUT_FILENO);
  AtomicFile file(path);
  std::vector<std::string> notes = encode_to(file.descriptor());
  file.commit(overwrite);
  return notes;
}

}  // namespace facesr
