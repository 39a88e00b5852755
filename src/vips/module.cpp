// The only code that calls libvips.

// Its old names are macros, and one of them is Rect.
#define VIPS_DISABLE_COMPAT

#include <cstring>
#include <vips/vips8>

#include "base/fail.hpp"
#include "io/codecs/libvips.hpp"

namespace facesr {
namespace {

using vips::VImage;

/// Runs `work`, and rethrows a libvips failure as one line.
auto reporting_failure(const auto& work) {
  // Sound files leave lines in libvips' log too, and it takes no more once it is full.
  const std::unique_ptr<const void, void (*)(const void*)> clearing(
      &work, [](const void*) { vips_error_clear(); });
  try {
    return work();
  } catch (const vips::VError& error) {
    // All threads share the log, so ours is the last line.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find_last_not_of('\n') + 1);
    cause.remove_prefix(cause.rfind('\n') + 1);
    if (const auto colon = cause.find(": "); colon != cause.npos) cause.remove_prefix(colon + 2);
    throw CodecError(std::string(cause));
  }
}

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

VImage load_header(const Libvips::Source& source, VipsFailOn fail_on) {
  VImage image;
  auto* options = VImage::option()
                      ->set("out", &image)
                      ->set("access", VIPS_ACCESS_SEQUENTIAL)
                      ->set("fail_on", fail_on);
  VipsBlob* blob = vips_blob_new(nullptr, source.file.data(), source.file.size());
  options->set("buffer", blob);
  vips_area_unref(VIPS_AREA(blob));
  if (source.page) options->set("page", *source.page);
  VImage::call(source.loader, options);
  return image;
}

VImage colour_and_alpha(const VImage& image, const std::vector<bool>& extras) {
  const int colours = image.bands() - static_cast<int>(extras.size());
  // The first of many spectral bands is no picture of the scene, so those are refused later.
  if (extras.empty() || colours < 1 || (colours == 1 && image.bands() > 4)) return image;
  VImage colour = image.extract_band(0, VImage::option()->set("n", colours));
  const auto alpha = static_cast<int>(std::ranges::find(extras, true) - extras.begin());
  if (alpha == std::ssize(extras)) return colour;
  return extras.size() == 1 ? image : colour.bandjoin(image[colours + alpha]);
}

std::string_view blob_of(const VImage& image, const char* name) {
  if (image.get_typeof(name) != VIPS_TYPE_BLOB) return {};
  std::size_t length = 0;
  const void* data = image.get_blob(name, &length);
  return {static_cast<const char*>(data), length};
}

Metadata metadata_of(const VImage& header) {
  Metadata metadata;
  if (!needs_conversion(header)) metadata.icc = blob_of(header, VIPS_META_ICC_NAME);
  metadata.exif = blob_of(header, VIPS_META_EXIF_NAME);
  metadata.xmp = blob_of(header, VIPS_META_XMP_NAME);
  metadata.iptc = blob_of(header, VIPS_META_IPTC_NAME);
  metadata.pixels_per_mm = header.xres();
  // In HEIF, libvips knows XMP only without its usual wrapper, and lists any other among these.
  constexpr int kBlocksRead = 16;
  for (int i = 0; i < kBlocksRead; ++i) {
    const std::string_view block = blob_of(header, fmt::format("heif-mime-{}", i).c_str());
    if (block.starts_with('<')) metadata.xmp += block.substr(0, block.rfind('>') + 1);
  }
  return metadata;
}

/// Shares the pixels.
VImage as_vips(const ImageView& image, const Metadata& metadata) {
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
  for (const auto& [name, block] : {std::pair(VIPS_META_ICC_NAME, &metadata.icc),
                                    std::pair(VIPS_META_EXIF_NAME, &metadata.exif),
                                    std::pair(VIPS_META_XMP_NAME, &metadata.xmp),
                                    std::pair(VIPS_META_IPTC_NAME, &metadata.iptc)}) {
    if (!block->empty())
      vips_image_set_blob_copy(result.get_image(), name, block->data(), block->size());
  }
  return result;
}

class StartedLibvips final : public Libvips {
 public:
  /// Single-threaded, silent, and without its cache of stale pixels.
  StartedLibvips() {
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {},
        nullptr);
    if (VIPS_INIT("facesr") != 0)
      fail(ErrorCode::file, "libvips did not start: {}", vips_error_buffer());
    vips_cache_set_max(0);
    vips_concurrency_set(1);
  }

  bool takes(const char* loader, std::string_view start) const override {
    const GType type = vips_type_find("VipsForeignLoad", loader);
    if (type == 0 || start.empty()) return false;
    const std::unique_ptr<VipsForeignLoadClass, void (*)(void*)> known(
        static_cast<VipsForeignLoadClass*>(g_type_class_ref(type)), g_type_class_unref);
    return known->is_a_buffer(start.data(), start.size()) != 0;
  }

  int count_pages(const char* loader, std::string_view file) const override {
    return reporting_failure([&] {
      return vips_image_get_n_pages(load_header({loader, file}, VIPS_FAIL_ON_NONE).get_image());
    });
  }

  StoredPicture open(const Source& source) const override {
    return reporting_failure([&] {
      // Decoders also warn of harmless things, such as unknown tags.
      VImage header = colour_and_alpha(load_header(source, VIPS_FAIL_ON_ERROR), source.extras);
      if (source.premultiplied && header.has_alpha())
        header = header.unpremultiply().rint().cast(header.format());
      if (source.grey) header = header[0];
      const VImage pixels = to_grey_or_rgb(header);
      if (pixels.bands() > 4)
        fail(ErrorCode::bad_picture, "it has {} channels; save it as grey or RGB", pixels.bands());
      return StoredPicture{
          .size = {pixels.width(), pixels.height()},
          .channels = pixels.bands(),
          .depth = depth_of(pixels),
          .decode = [pixels] { return reporting_failure([&] { return pixels_of(pixels); }); },
          .orientation = vips_image_get_orientation(header.get_image()),
          .metadata = metadata_of(header)};
    });
  }

  void save(const ImageView& image, const Metadata& metadata, const char* saver,
            const std::string& options, const Sink& sink) const override {
    VipsBlob* blob = nullptr;
    reporting_failure([&] {
      VImage::call_option_string(
          saver, options.c_str(),
          VImage::option()->set("in", as_vips(image, metadata))->set("buffer", &blob));
    });
    const std::unique_ptr<VipsArea, void (*)(VipsArea*)> encoded(VIPS_AREA(blob), vips_area_unref);
    sink({static_cast<const char*>(encoded->data), encoded->length});
  }
};

}  // namespace
}  // namespace facesr

const facesr::Libvips* facesr_libvips() {
  static const facesr::StartedLibvips started;
  return &started;
}
