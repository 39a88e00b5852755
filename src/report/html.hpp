#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "io/preview.hpp"
#include "report/json.hpp"

/// Pieces of self-contained pages. Text from users always goes through `escaped`.
namespace facesr::html {

inline constexpr std::string_view kTooSmallToTrust =
    R"(<p class="warning">This face is too small to trust: do not rely on its features.</p>)";

std::string escaped(std::string_view text);

/// A picture as a `data:` address.
std::string data_url(const ImageView& image, const PreviewOptions& options = {});

/// A captioned picture, drawn with visible pixels.
std::string figure(const ImageView& image, std::string_view caption,
                   const PreviewOptions& options = {});

/// Two `data:` addresses of one scene, whose input has this size, to zoom into and to compare under
/// a divider. Without `after`, only `before` is shown. `marks` are links with a `data-box`.
std::string comparison(Size input, std::string_view before, std::string_view after,
                       std::string_view marks = {});

/// A table of an object's keys and values.
std::string facts(const Json& object);
/// The same, folded away under a summary.
std::string folded_facts(std::string_view summary, const Json& object);

/// What comes before and after the body of a page.
std::pair<std::string, std::string> page_around(std::string_view title);
std::string page(std::string_view title, std::string_view body);

}  // namespace facesr::html
