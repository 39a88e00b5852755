#pragma once

#include <filesystem>
#include <set>

#include "video/track.hpp"

namespace facesr {

/// Whether FFmpeg can read the subtitles as text, as it cannot those that are pictures.
bool is_text(const AVStream& subtitles);

/// Whether they are text, and the format has a way of its own to hold that.
bool can_convert_subtitles(const AVStream& source, const AVOutputFormat& format);
std::unique_ptr<Track> convert_subtitles(const AVStream& source, AVFormatContext& container);

/// Reads a whole file's text subtitles, and returns the numbers of the streams that give a place.
std::set<int> subtitles_with_location(const std::filesystem::path& path);

}  // namespace facesr
