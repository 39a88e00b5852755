#include "report/html.hpp"

#include <fmt/core.h>

#include "io/glib_string.hpp"
#include "report/web_files.hpp"

namespace facesr::html {

std::string escaped(std::string_view text) {
  if (text.empty()) return {};
  return take_string(g_markup_escape_text(
      take_string(g_utf8_make_valid(text.data(), std::ssize(text))).c_str(), -1));
}

std::string data_url(const ImageView& image, const PreviewOptions& options) {
  const auto [bytes, media_type] = preview_of(image, options);
  return fmt::format(
      "data:{};base64,{}", media_type,
      take_string(g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size())));
}

std::string figure(const ImageView& image, std::string_view caption,
                   const PreviewOptions& options) {
  return fmt::format(R"(<figure><img alt="" src="{}"><figcaption>{}</figcaption></figure>)",
                     data_url(image, options), escaped(caption));
}

std::string comparison(Size input, std::string_view before, std::string_view after,
                       std::string_view marks) {
  return fmt::format(
      R"(<div class="comparison" data-width="{0}" data-height="{1}" style="aspect-ratio:{0}/{1}">)"
      R"({2}<img class="before" alt="Before" src="{3}">{4}</div>)"
      "\n",
      input.width, input.height,
      after.empty() ? "" : fmt::format(R"(<img class="after" alt="After" src="{}">)", after),
      before, marks);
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

std::string folded_facts(std::string_view summary, const Json& object) {
  return fmt::format("<details><summary>{}</summary>{}</details>\n", summary, facts(object));
}

std::pair<std::string, std::string> page_around(std::string_view title) {
  const std::string page = fmt::format(
      fmt::runtime(web_file("report.html")), fmt::arg("title", escaped(title)),
      fmt::arg("shared_style", web_file("shared.css")), fmt::arg("style", web_file("report.css")),
      fmt::arg("comparison", web_file("comparison.js")), fmt::arg("script", web_file("report.js")));
  const std::size_t end_of_body = page.find("</main>");
  return {page.substr(0, end_of_body), page.substr(end_of_body)};
}

std::string page(std::string_view title, std::string_view body) {
  const auto [opening, closing] = page_around(title);
  return fmt::format("{}{}{}", opening, body, closing);
}

}  // namespace facesr::html
