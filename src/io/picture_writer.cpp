#include "io/picture_writer.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "image/plane.hpp"
#include "io/colour.hpp"
#include "io/exif.hpp"
#include "io/glib_string.hpp"
#include "io/iptc.hpp"
#include "io/xmp.hpp"

namespace facesr {
namespace {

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

/// Takes out of `metadata` what the format has no room for, and returns its names.
std::vector<std::string> remove_excess(Metadata& metadata, const Format& format) {
  std::vector<std::string> names;
  const auto add = [&](const std::vector<std::string>& more) { names.append_range(more); };
  if (metadata.xmp.size() > format.block_bytes) {
    Xmp xmp(metadata.xmp);
    add(xmp.shrink_to(format.block_bytes));
    metadata.xmp = xmp.packet();
  }
  if (metadata.exif.size() > format.block_bytes) {
    Exif exif(metadata.exif);
    add(exif.shrink_to(format.block_bytes));
    metadata.exif = exif.block();
  }
  if (!format.iptc || metadata.iptc.size() > format.block_bytes) {
    if (!iptc_records(metadata.iptc).empty()) add({"the IPTC block"});
    metadata.iptc.clear();
  }
  for (const auto& [keyword, text] : metadata.texts) {
    if (!format.texts && !is_repeated_in_xmp(keyword))
      add({fmt::format("the text '{}'", as_utf8(keyword))});
  }
  return names;
}

}  // namespace

std::vector<std::string> encode_picture(const ImageView& image, const Metadata& metadata,
                                        const Format& format, const Sink& sink,
                                        const Workers& workers) {
  check_fits(image.size(), format);
  std::vector<std::string> notes = metadata.notes;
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

  Metadata held = format.metadata ? metadata : Metadata{};
  if (!format.metadata)
    notes.push_back(fmt::format("{} holds no profile, date or credit", format.name));
  if (const std::vector<std::string> excess = remove_excess(held, format); !excess.empty()) {
    notes.push_back(fmt::format("this metadata does not fit in {}, and is left out: {}",
                                format.name, fmt::join(excess, ", ")));
  }
  const std::string profile = profile_suiting(metadata.icc, image.channels() < 3 && format.grey);
  if (format.metadata) held.icc = profile;
  // A format without profiles is read as sRGB.
  const bool to_srgb = !format.metadata && !profile.empty();

  Image copy =
      flatten || to_srgb || depth != image.depth() ? converted(image, depth, flatten) : Image();
  if (to_srgb) convert_to_srgb(copy, profile);
  try {
    format.write(copy.empty() ? image : copy.view(), held, sink, workers);
  } catch (const CodecError& error) {
    fail(ErrorCode::file, "cannot encode the result as {}{}", format.name, error.aside());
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
