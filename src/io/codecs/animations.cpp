// GIF and WebP, whose frames libvips reads as pages.

#include "io/codecs/vips_codec.hpp"

namespace facesr {
namespace {

StoredPicture open_frame(const char* loader, std::string_view file, std::optional<int> page) {
  const vips::VImage first = load_header(loader, file);
  const int frame = choose_page(page, vips_image_get_n_pages(first.get_image()));
  return stored_in(frame == 0 ? first : load_header(loader, file, frame));
}

}  // namespace

StoredPicture open_gif(std::string_view file, std::optional<int> page) {
  return open_frame("gifload_buffer", file, page);
}

StoredPicture open_webp(std::string_view file, std::optional<int> page) {
  return open_frame("webpload_buffer", file, page);
}

void write_gif(const ImageView& image, const Metadata& metadata, const Sink& sink, const Workers&) {
  save_with_vips(as_vips(image, metadata), "gifsave_buffer", "", sink);
}

bool is_animated_gif(std::string_view file) {
  start_vips();
  // By default libvips forgives a cut, and counts the frames before it.
  VipsImage* header = nullptr;
  if (vips_gifload_buffer(const_cast<char*>(file.data()), file.size(), &header, nullptr) != 0) {
    vips_error_clear();
    return false;
  }
  return vips_image_get_n_pages(vips::VImage(header).get_image()) > 1;
}

}  // namespace facesr
