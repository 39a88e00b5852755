#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "facesr/image.hpp"
#include "report/json.hpp"

/// Pieces of self-contained pages. Text from users always goes through `escaped`.
namespace facesr::html {

std::string escaped(std::string_view text);

/// A picture as a `data:` address. One longer than `max_side` is shrunk to fit.
std::string data_url(const ImageView& image, int max_side = 512);

/// A captioned picture, drawn with visible pixels.
std::string figure(const ImageView& image, std::string_view caption);

/// A table of an object's keys and values.
std::string facts(const Json& object);

/// What comes before and after the body of a page.
std::pair<std::string, std::string> page_around(std::string_view title);
std::string page(std::string_view title, std::string_view body);

}  // namespace facesr::html
