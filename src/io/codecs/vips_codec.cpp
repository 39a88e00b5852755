#include "io/codecs/vips_codec.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "io/exif.hpp"
#include "io/iptc.hpp"

namespace facesr {
namespace {

using vips::VImage;

bool needs_conversion(const VImage& image) {
  const VipsInterpretation space = image.interpretation();
  return space == VIPS_INTERPRETATION_CMYK || space == VIPS_INTERPRETATION_LAB ||
         space == VIPS_INTERPRETATION_LABQ || space == VIPS_INTERPRETATION_LABS;
}

VImage to_grey_or_rgb(VImage image) {
  if (image.interpretation() == VIPS_INTERPRETATION_CMYK) {
    return image.icc_transform("srgb",
                               VImage::option()
                                   ->set("embedded", true)
                                   ->set("input_profile", "cmyk")
                                   ->set("depth", image.format() == VIPS_FORMAT_USHORT ? 16 : 8));
  }
  if (needs_conversion(image)) return image.colourspace(VIPS_INTERPRETATION_RGB16);
  return image;
}

Depth depth_of(const VImage& image) {
  if (image.format() == VIPS_FORMAT_UCHAR) return Depth::uint8;
  if (image.format() == VIPS_FORMAT_USHORT) return Depth::uint16;
  if (image.format() == VIPS_FORMAT_FLOAT) return Depth::float32;
  fail(ErrorCode::bad_picture, "its samples are {}; save it with 8 or 16 unsigned bits",
       vips_enum_nick(VIPS_TYPE_BAND_FORMAT, image.format()));
}

/// Pulls the pixels through on this thread, a strip at a time.
Image pixels_of(const VImage& image) {
  constexpr int kStripRows = 64;
  Image result({image.width(), image.height()}, image.bands(), depth_of(image));
  const std::size_t row_bytes = result.view().strides().row;
  const std::unique_ptr<VipsRegion, void (*)(void*)> region(vips_region_new(image.get_image()),
                                                            g_object_unref);
  for (int top = 0; top < image.height(); top += kStripRows) {
    const VipsRect strip{0, top, image.width(), std::min(kStripRows, image.height() - top)};
    if (!region || vips_region_prepare(region.get(), &strip) != 0) throw vips::VError();
    for (int y = top; y < top + strip.height; ++y) {
      std::memcpy(result.data() + y * row_bytes, VIPS_REGION_ADDR(region.get(), 0, y), row_bytes);
    }
  }
  return result;
}

}  // namespace

VImage load_header(const char* loader, std::string_view file, std::optional<int> page) {
  start_vips();
  VImage image;
  // Decoders also warn of harmless things, such as unknown tags.
  auto* options = VImage::option()
                      ->set("out", &image)
                      ->set("access", VIPS_ACCESS_SEQUENTIAL)
                      ->set("fail_on", VIPS_FAIL_ON_ERROR);
  VipsBlob* blob = vips_blob_new(nullptr, file.data(), file.size());
  options->set("buffer", blob);
  vips_area_unref(VIPS_AREA(blob));
  if (page) options->set("page", *page);
  VImage::call(loader, options);
  return image;
}

StoredPicture stored_in(const VImage& header) {
  const VImage pixels = to_grey_or_rgb(header);
  if (pixels.bands() > 4)
    fail(ErrorCode::bad_picture, "it has {} channels; save it as grey or RGB", pixels.bands());
  StoredPicture picture{.size = {pixels.width(), pixels.height()},
                        .channels = pixels.bands(),
                        .depth = depth_of(pixels),
                        .decode = [pixels] { return pixels_of(pixels); },
                        .orientation = vips_image_get_orientation(header.get_image())};
  Metadata& metadata = picture.metadata;
  if (!needs_conversion(header)) metadata.icc = blob_of(header, VIPS_META_ICC_NAME);
  metadata.exif = blob_of(header, VIPS_META_EXIF_NAME);
  metadata.xmp = blob_of(header, VIPS_META_XMP_NAME);
  metadata.iptc = blob_of(header, VIPS_META_IPTC_NAME);
  // Files that state no resolution are given 72 pixels an inch, or 1 a millimetre. libvips does not
  // look for one in WebP's or HEIF's EXIF.
  constexpr double kUnstated = 3;
  const double resolution =
      header.xres() > kUnstated ? header.xres() : Exif(metadata.exif).pixels_per_mm();
  if (resolution > kUnstated) metadata.pixels_per_mm = resolution;
  return picture;
}

VImage as_vips(const ImageView& image, const Metadata& metadata) {
  start_vips();
  const bool deep = image.depth() == Depth::uint16;
  const VipsBandFormat samples = deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR;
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
  const std::string iptc = iptc_for_jpeg(metadata.iptc);
  for (const auto& [name, block] :
       {std::pair(VIPS_META_ICC_NAME, &metadata.icc),
        std::pair(VIPS_META_EXIF_NAME, &metadata.exif),
        std::pair(VIPS_META_XMP_NAME, &metadata.xmp), std::pair(VIPS_META_IPTC_NAME, &iptc)}) {
    if (!block->empty())
      vips_image_set_blob_copy(result.get_image(), name, block->data(), block->size());
  }
  return result;
}

void save_with_vips(const VImage& image, const char* saver, const std::string& options,
                    const Sink& sink) {
  VipsBlob* blob = nullptr;
  VImage::call_option_string(saver, options.c_str(),
                             VImage::option()->set("in", image)->set("buffer", &blob));
  const std::unique_ptr<VipsArea, void (*)(VipsArea*)> encoded(VIPS_AREA(blob), vips_area_unref);
  sink({static_cast<const char*>(encoded->data), encoded->length});
}

}  // namespace facesr
