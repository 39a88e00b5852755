#pragma once

#include <filesystem>

#include "video/ffmpeg.hpp"

/// A result's comment is "facesr:STAMP CHECKSUM". The checksum, of the rest of the file, is filled
/// in last and only after success, so that neither a damaged clip's result nor a broken file passes
/// for finished.
namespace facesr {

/// Empty if the file is no result.
std::string read_clip_stamp(const std::filesystem::path& path);

/// The comment with the checksum still open.
std::string unsealed_comment(std::string_view stamp);

/// FFmpeg writes no comment into a GIF, so this puts one before the trailer of a finished file.
void add_gif_comment(AVIOContext& file, std::string_view comment);

/// Puts a stamp in the place of a provisional one of the same length.
void restamp(const std::filesystem::path& path, AVIOContext& file, std::string_view provisional,
             std::string_view stamp);

/// Fills in the checksum, if the finished file at `path` has the comment.
void seal(const std::filesystem::path& path, AVIOContext& file, std::string_view stamp);
bool is_sealed(const std::filesystem::path& path);

}  // namespace facesr
