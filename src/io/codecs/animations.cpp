// GIF and WebP, whose frames libvips reads as pages.

#include "io/codecs/libvips.hpp"

namespace facesr {
namespace {

StoredPicture open_frame(const char* loader, std::string_view file, std::optional<int> page) {
  return libvips().open({loader, file, choose_page(page, libvips().count_pages(loader, file))});
}

}  // namespace

StoredPicture open_gif(std::string_view file, std::optional<int> page) {
  return open_frame("gifload_buffer", file, page);
}

StoredPicture open_webp(std::string_view file, std::optional<int> page) {
  return open_frame("webpload_buffer", file, page);
}

void write_gif(const ImageView& image, const Metadata& metadata, const Sink& sink, const Workers&) {
  libvips().save(image, metadata, "gifsave_buffer", "", sink);
}

bool is_animated_gif(std::string_view file) try {
  return libvips().count_pages("gifload_buffer", file) > 1;
} catch (const CodecError&) {
  return false;
}

}  // namespace facesr
