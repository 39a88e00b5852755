#include "report/html.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "base/embedded.hpp"
#include "image/opencv.hpp"
#include "io/glib_string.hpp"
#include "io/picture_writer.hpp"

namespace facesr::html {

std::string escaped(std::string_view text) {
  if (text.empty()) return {};
  return take_string(g_markup_escape_text(
      take_string(g_utf8_make_valid(text.data(), std::ssize(text))).c_str(), -1));
}

std::string data_url(const ImageView& image, int max_side) {
  const int longer = std::max(image.width(), image.height());
  const auto fitted = [&](int side) {
    return longer > max_side ? std::max(1, static_cast<int>(std::int64_t{side} * max_side / longer))
                             : side;
  };
  Image shown({fitted(image.width()), fitted(image.height())}, image.channels(), image.depth());
  cv::resize(as_mat(image), as_mat(shown), {shown.width(), shown.height()}, 0, 0, cv::INTER_AREA);

  // Faces stay exact; only overviews of whole photos are worth compressing.
  const bool exact = pixel_count(shown.size()) <= 512 * 512 || image.has_alpha();
  std::string file;
  encode_picture(
      shown, {}, format_named(exact ? "png" : "jpg"),
      [&](std::string_view bytes) { file += bytes; }, Workers());
  return fmt::format(
      "data:image/{};base64,{}", exact ? "png" : "jpeg",
      take_string(g_base64_encode(reinterpret_cast<const guchar*>(file.data()), file.size())));
}

std::string figure(const ImageView& image, std::string_view caption) {
  return fmt::format(R"(<figure><img alt="" src="{}"><figcaption>{}</figcaption></figure>)",
                     data_url(image), escaped(caption));
}

std::string facts(const Json& object) {
  std::string rows;
  for (const auto& [key, value] : object.items()) {
    if (value.is_null()) continue;
    rows += fmt::format("<tr><th>{}<td>{}", escaped(key),
                        escaped(value.is_string() ? value.get<std::string>() : to_line(value)));
  }
  return fmt::format("<table>{}</table>\n", rows);
}

std::pair<std::string, std::string> page_around(std::string_view title) {
  const auto split_at = [](std::string_view slot, std::string_view text) {
    const std::size_t at = text.find(slot);
    return std::pair(text.substr(0, at), text.substr(at + slot.size()));
  };
  const auto [head, closing] = split_at("@BODY@", embedded_file("page.html"));
  const auto [first, rest] = split_at("@TITLE@", head);
  const auto [second, third] = split_at("@TITLE@", rest);
  return {fmt::format("{1}{0}{2}{0}{3}", escaped(title), first, second, third),
          std::string(closing)};
}

std::string page(std::string_view title, std::string_view body) {
  const auto [opening, closing] = page_around(title);
  return fmt::format("{}{}{}", opening, body, closing);
}

}  // namespace facesr::html
