#include "video/ffmpeg.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>

#include "base/fail.hpp"
#include "pipeline/limits.hpp"

namespace facesr::av {
namespace {

constexpr AVRational kNanosecond{1, 1'000'000'000};
/// Some recorders' clocks count from 1970. This is 97 years, and three of them still add up.
constexpr std::int64_t kLatestTime = INT64_MAX / 3;

thread_local std::string latest_error;

void keep_error(void* source, int level, const char* format, std::va_list arguments) {
  if (level > AV_LOG_ERROR) return;
  std::array<char, 256> line{};
  std::vsnprintf(line.data(), line.size(), format, arguments);
  const std::string_view text = line.data();
  latest_error = text.substr(0, text.find_last_not_of(" .!\n", text.find('\n')) + 1);

  if (source == nullptr || *static_cast<const AVClass**>(source) != avformat_get_class()) return;
  const auto& container = *static_cast<const AVFormatContext*>(source);
  auto* complaint = static_cast<std::optional<Complaint>*>(container.opaque);
  if (complaint != nullptr && !*complaint) *complaint = {avio_tell(container.pb), latest_error};
}

}  // namespace

void capture_log() { av_log_set_callback(keep_error); }

std::string describe(int status) {
  std::string logged = std::exchange(latest_error, {});
  // These codes say nothing by themselves; FFmpeg gives the reason in its log.
  constexpr std::array kVague{AVERROR(EINVAL),      AVERROR(EPERM),       AVERROR_INVALIDDATA,
                              AVERROR_EXPERIMENTAL, AVERROR_PATCHWELCOME, AVERROR_EXTERNAL,
                              AVERROR_UNKNOWN};
  if (std::ranges::contains(kVague, status))
    return logged.empty() ? "the data is not as its format demands" : logged;
  if (status == AVERROR_EOF) return "it is cut short";
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

int check(int status, ErrorCode code, std::string_view action) {
  if (status < 0) fail(code, "cannot {}: {}", action, describe(status));
  latest_error.clear();
  return status;
}

std::optional<Time> time_of(std::int64_t ticks, AVRational unit) {
  if (ticks == AV_NOPTS_VALUE) return std::nullopt;
  const std::int64_t count = av_rescale_q(ticks, unit, kNanosecond);
  if (count < -kLatestTime || count > kLatestTime) return std::nullopt;
  return Time(count);
}

std::int64_t ticks_of(Time time, AVRational unit) {
  return av_rescale_q(time.count(), kNanosecond, unit);
}

const char* tag(const AVDictionary* tags, const char* key) {
  const AVDictionaryEntry* entry = av_dict_get(tags, key, nullptr, 0);
  return entry != nullptr ? entry->value : nullptr;
}

#if LIBAVFORMAT_VERSION_MAJOR >= 61
std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type) {
  const AVPacketSideData* side = av_packet_side_data_get(stream.codecpar->coded_side_data,
                                                         stream.codecpar->nb_coded_side_data, type);
  if (side == nullptr) return {};
  return {side->data, side->size};
}

void set_side_data(AVStream& stream, AVPacketSideDataType type,
                   std::span<const std::uint8_t> data) {
  const AVPacketSideData* side =
      av_packet_side_data_new(&stream.codecpar->coded_side_data,
                              &stream.codecpar->nb_coded_side_data, type, data.size(), 0);
  if (side == nullptr) throw std::bad_alloc();
  std::ranges::copy(data, side->data);
}
#else
std::span<const std::uint8_t> side_data(const AVStream& stream, AVPacketSideDataType type) {
  std::size_t size = 0;
  const std::uint8_t* data = av_stream_get_side_data(&stream, type, &size);
  return {data, size};
}

void set_side_data(AVStream& stream, AVPacketSideDataType type,
                   std::span<const std::uint8_t> data) {
  std::uint8_t* side = av_stream_new_side_data(&stream, type, data.size());
  if (side == nullptr) throw std::bad_alloc();
  std::ranges::copy(data, side);
}
#endif

std::string codec_name(const AVCodecParameters& codec) {
  const bool known = codec.codec_id != AV_CODEC_ID_NONE && codec.codec_id != AV_CODEC_ID_BIN_DATA;
  if (known || codec.codec_tag == 0) return avcodec_get_name(codec.codec_id);
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> letters{};
  return av_fourcc_make_string(letters.data(), codec.codec_tag);
}

Codec open_decoder(const AVStream& stream) {
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  if (codec == nullptr) return nullptr;
  Codec decoder(avcodec_alloc_context3(codec));
  if (avcodec_parameters_to_context(decoder.get(), stream.codecpar) < 0) return nullptr;
  decoder->pkt_timebase = stream.time_base;
  decoder->max_pixels = kMaxInputPixels;
  // Subtitles in an old code page are passed on as they are.
  decoder->sub_charenc_mode = FF_SUB_CHARENC_MODE_IGNORE;
  return avcodec_open2(decoder.get(), codec, nullptr) < 0 ? nullptr : std::move(decoder);
}

Codec make_encoder(const char* name, const AVFormatContext& container) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name);
  if (codec == nullptr) {
    fail(ErrorCode::file, "this FFmpeg lacks the {} encoder; --lossless with .mkv does without it",
         name);
  }
  Codec encoder(avcodec_alloc_context3(codec));
  encoder->thread_count = 1;  // An encoder's own threads change its output.
  if ((container.oformat->flags & AVFMT_GLOBALHEADER) != 0)
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  return encoder;
}

AVStream& add_encoded_stream(AVFormatContext& container, const AVCodecContext& encoder) {
  AVStream& stream = *avformat_new_stream(&container, nullptr);
  check_write(avcodec_parameters_from_context(stream.codecpar, &encoder));
  stream.time_base = encoder.time_base;
  return stream;
}

void write_packet(AVFormatContext& container, const AVStream& stream, AVPacket& packet,
                  AVRational unit) {
  av_packet_rescale_ts(&packet, unit, stream.time_base);
  packet.stream_index = stream.index;
  packet.pos = -1;
  check_write(av_interleaved_write_frame(&container, &packet));
}

AVPixelFormat packed_format(int channels, Depth depth) {
  if (depth == Depth::uint8) return channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24;
  return channels == 1 ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48;
}

}  // namespace facesr::av
