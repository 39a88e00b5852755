#include "video/other_streams.hpp"

#include <fmt/format.h>

#include "video/subtitles.hpp"

namespace facesr {
namespace {

std::string stream_name(const AVStream& stream) {
  const char* type = av_get_media_type_string(stream.codecpar->codec_type);
  const bool cover = (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
  return fmt::format("its {} stream {} ({})",
                     cover             ? "cover"
                     : type != nullptr ? type
                                       : "unknown",
                     stream.index, av::codec_name(*stream.codecpar));
}

/// MP4 keeps chapters and timecode in streams, which the muxer makes anew from the tags.
bool is_made_anew(const AVStream& stream, const AVFormatContext& source) {
  const AVCodecParameters& codec = *stream.codecpar;
  if (codec.codec_type != AVMEDIA_TYPE_DATA) return false;
  return codec.codec_tag == MKTAG('t', 'm', 'c', 'd') ||
         (source.nb_chapters > 0 && stream.discard == AVDISCARD_ALL);
}

}  // namespace

OtherStreams::OtherStreams(const VideoReader& source, AVFormatContext& container,
                           const VideoOutput& output)
    : source_(source), container_(container), output_(output) {
  for (const AVStream* stream : av::streams_of(source.container())) {
    ++known_;
    if (stream == &source.stream() || is_made_anew(*stream, source.container())) continue;
    const AVMediaType type = stream->codecpar->codec_type;
    std::unique_ptr<Track> track = type == AVMEDIA_TYPE_AUDIO      ? sound_track(*stream)
                                   : type == AVMEDIA_TYPE_SUBTITLE ? subtitle_track(*stream)
                                                                   : extra_track(*stream);
    if (!track) continue;
    track->stream().disposition = stream->disposition;
    tracks_[stream->index] = std::move(track);
  }
}

std::unique_ptr<Track> OtherStreams::sound_track(const AVStream& stream) {
  const AVOutputFormat& format = *container_.oformat;
  if (format.audio_codec == AV_CODEC_ID_NONE) return leave_out(stream, lack_of_room());
  if (stream.codecpar->ch_layout.nb_channels > 0 && can_hold(format, stream))
    return copy_track(stream, container_);
  std::unique_ptr<Track> track = encode_sound(stream, container_, output_.lossless);
  if (!track) return leave_out(stream, "FFmpeg cannot decode it");
  notes_.push_back(fmt::format("{} was encoded again as {}, since {}", stream_name(stream),
                               av::codec_name(*track->stream().codecpar), lack_of_room()));
  return track;
}

std::unique_ptr<Track> OtherStreams::subtitle_track(const AVStream& stream) {
  const bool fits = can_hold(*container_.oformat, stream);
  if (!fits && !can_convert_subtitles(stream, *container_.oformat))
    return leave_out(stream, lack_of_room());
  if (!output_.keep_metadata) {
    // Camcorders draw the date and their position as such pictures.
    if (!is_text(stream))
      return leave_out(stream, "its pictures might show a location; --keep-metadata keeps it");
    if (gives_location(stream))
      return leave_out(stream, "it gives a location; --keep-metadata keeps it");
  }
  if (fits) return copy_track(stream, container_);
  std::unique_ptr<Track> track = convert_subtitles(stream, container_);
  notes_.push_back(fmt::format("{} was converted to {}", stream_name(stream),
                               av::codec_name(*track->stream().codecpar)));
  return track;
}

std::unique_ptr<Track> OtherStreams::extra_track(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  if (codec.codec_type == AVMEDIA_TYPE_VIDEO) return leave_out(stream, "only one is enlarged");
  const bool fits = codec.codec_type == AVMEDIA_TYPE_ATTACHMENT
                        ? av::is_any_of(*container_.oformat, "matroska")
                        : codec.codec_tag == MKTAG('g', 'p', 'm', 'd') &&
                              av::is_any_of(*container_.oformat, kMp4Family);
  if (!fits) return leave_out(stream, lack_of_room());
  const bool font = codec.codec_id == AV_CODEC_ID_TTF || codec.codec_id == AV_CODEC_ID_OTF;
  if (!font && !output_.keep_metadata)
    return leave_out(stream, "it might hold a location; --keep-metadata keeps it");
  return copy_track(stream, container_);
}

bool OtherStreams::gives_location(const AVStream& subtitles) {
  if (!located_) located_ = subtitles_with_location(source_.path());
  return located_->contains(subtitles.index);
}

std::nullptr_t OtherStreams::leave_out(const AVStream& stream, std::string_view reason) {
  notes_.push_back(fmt::format("{} was left out: {}", stream_name(stream), reason));
  return nullptr;
}

std::string OtherStreams::lack_of_room() const {
  return fmt::format("{} cannot hold it", output_.path.extension().string());
}

void OtherStreams::write(std::vector<TimedPacket> packets) {
  for (TimedPacket& timed : packets) {
    const auto track = tracks_.find(timed.packet->stream_index);
    if (track != tracks_.end()) track->second->write(std::move(timed));
  }
}

std::vector<std::string> OtherStreams::finish() {
  for (const auto& [number, track] : tracks_) {
    track->finish();
    if (track->damaged() == 0) continue;
    notes_.push_back(fmt::format("{} is damaged, and {} of its packets had to be left out",
                                 stream_name(*source_.container().streams[number]),
                                 track->damaged()));
  }
  for (const AVStream* stream : av::streams_of(source_.container()).subspan(known_))
    leave_out(*stream, "it begins only part of the way through");
  return notes_;
}

}  // namespace facesr
