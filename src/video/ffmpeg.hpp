#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>
}

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "facesr/error.hpp"
#include "facesr/image.hpp"
#include "io/timeline.hpp"

/// Ownership, errors and units for FFmpeg's C interface, and what differs between its versions.
namespace facesr::av {

template <class Object, void (*kFree)(Object**)>
struct Deleter {
  void operator()(Object* object) const { kFree(&object); }
};

template <class Object, void (*kFree)(Object**)>
using Owned = std::unique_ptr<Object, Deleter<Object, kFree>>;

using Codec = Owned<AVCodecContext, avcodec_free_context>;
using FramePtr = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;

/// An error that a demuxer logged, where in the file it had got to. Most go on regardless.
struct Complaint {
  std::int64_t position;
  std::string text;
};

/// Keeps FFmpeg's log off the terminal, and its errors for `describe`. A demuxer's first error also
/// goes to the `std::optional<Complaint>` that its `opaque` may point to.
void capture_log();

/// The cause of the error that this thread has just had.
std::string describe(int status);

/// Returns `status` unless it is an error; then throws "cannot <action>: <cause>".
int check(int status, ErrorCode code, std::string_view action);
inline int check_write(int status) { return check(status, ErrorCode::file, "write the video"); }

/// Nothing if there is no timestamp, or one too large to compute with.
std::optional<Time> time_of(std::int64_t ticks, AVRational unit);
std::int64_t ticks_of(Time time, AVRational unit);

/// Whether `format` is one of these, by the name that FFmpeg lists it under.
template <class Format>
bool is_any_of(const Format& format, const char* comma_separated) {
  return av_match_list(format.name, comma_separated, ',') > 0;
}

inline std::span<AVStream* const> streams_of(const AVFormatContext& container) {
  return {container.streams, container.nb_streams};
}

/// Null if there is no such tag.
const char* tag(const AVDictionary* tags, const char* key);

/// Empty if the stream has none of this type.
std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type);
void set_side_data(AVStream& stream, AVPacketSideDataType type, std::span<const std::uint8_t> data);

/// FFmpeg's name for it, or else the four letters that the file has.
std::string codec_name(const AVCodecParameters& codec);
/// Null if FFmpeg cannot decode the stream.
Codec open_decoder(const AVStream& stream);
/// Adds a stream that holds what `encoder`, which is open, makes.
AVStream& add_encoded_stream(AVFormatContext& container, const AVCodecContext& encoder);
/// An encoder for `container`, not yet open. Throws if FFmpeg was built without it.
Codec make_encoder(const char* name, const AVFormatContext& container);
/// Encodes a frame, or with null the rest, and hands each packet to `take`.
template <class Take>
void encode(AVCodecContext& encoder, const AVFrame* frame, const Take& take) {
  check_write(avcodec_send_frame(&encoder, frame));
  const Packet packet(av_packet_alloc());
  while (true) {
    const int status = avcodec_receive_packet(&encoder, packet.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    check_write(status);
    take(*packet);
  }
}

/// Writes a packet whose times are in `unit`.
void write_packet(AVFormatContext& container, const AVStream& stream, AVPacket& packet,
                  AVRational unit);

#if LIBAVUTIL_VERSION_MAJOR >= 59
inline std::int64_t duration_of(const AVFrame& frame) { return frame.duration; }
inline bool is_interlaced(const AVFrame& frame) {
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
}
#else
inline std::int64_t duration_of(const AVFrame& frame) { return frame.pkt_duration; }
inline bool is_interlaced(const AVFrame& frame) { return frame.interlaced_frame != 0; }
#endif

// What an encoder takes, up to a closing value; null if it takes any.
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
template <class Value>
const Value* supported(const AVCodec& codec, AVCodecConfig kind) {
  const void* values = nullptr;
  check_write(avcodec_get_supported_config(nullptr, &codec, kind, 0, &values, nullptr));
  return static_cast<const Value*>(values);
}
inline const int* sample_rates_of(const AVCodec& codec) {
  return supported<int>(codec, AV_CODEC_CONFIG_SAMPLE_RATE);
}
inline const AVChannelLayout* layouts_of(const AVCodec& codec) {
  return supported<AVChannelLayout>(codec, AV_CODEC_CONFIG_CHANNEL_LAYOUT);
}
inline const AVSampleFormat* sample_formats_of(const AVCodec& codec) {
  return supported<AVSampleFormat>(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT);
}
#else
inline const int* sample_rates_of(const AVCodec& codec) { return codec.supported_samplerates; }
inline const AVChannelLayout* layouts_of(const AVCodec& codec) { return codec.ch_layouts; }
inline const AVSampleFormat* sample_formats_of(const AVCodec& codec) { return codec.sample_fmts; }
#endif

/// The format of our grey or RGB images.
AVPixelFormat packed_format(int channels, Depth depth);

}  // namespace facesr::av
