#include "video/subtitles.hpp"

#include <algorithm>

#include <cstring>
#include <map>
#include <vector>

#include "io/location.hpp"

namespace facesr {
namespace {

constexpr AVRational kMillisecond{1, 1000};
/// What FFmpeg's own program allows a subtitle.
constexpr int kLargestSubtitleBytes = 1 << 20;

class Subtitle {
 public:
  Subtitle(AVCodecContext& decoder, AVPacket& packet) {
    int found = 0;
    avcodec_decode_subtitle2(&decoder, &decoded_, &found, &packet);
  }
  ~Subtitle() { avsubtitle_free(&decoded_); }
  Subtitle(const Subtitle&) = delete;
  Subtitle& operator=(const Subtitle&) = delete;

  const AVSubtitle& decoded() const { return decoded_; }

  /// The words alone: FFmpeg gives every format as an event of ASS, whose styles hold numbers too.
  std::string text() const {
    constexpr int kFieldsBeforeText = 8;
    std::string words;
    for (const AVSubtitleRect* part : std::span(decoded_.rects, decoded_.num_rects)) {
      std::string_view event = part->ass != nullptr ? part->ass : "";
      for (int field = 0; field < kFieldsBeforeText; ++field)
        event.remove_prefix(event.find(',') + 1);
      while (!event.empty()) {
        const bool line_break = event.starts_with("\\N") || event.starts_with("\\h");
        const std::size_t style_end = event.starts_with("{\\") ? event.find('}') : event.npos;
        if (style_end == event.npos) words += line_break ? ' ' : event[0];
        event.remove_prefix(style_end != event.npos ? style_end + 1 : line_break ? 2 : 1);
      }
      words += ' ';
    }
    return words;
  }

 private:
  AVSubtitle decoded_{};
};

const char* subtitle_encoder_for(const AVOutputFormat& format) {
  if (av::is_any_of(format, kMp4Family)) return "mov_text";
  if (av::is_any_of(format, "webm")) return "webvtt";
  return av::is_any_of(format, "matroska") ? "subrip" : nullptr;
}

class ConvertedSubtitles final : public Track {
 public:
  ConvertedSubtitles(const AVStream& source, AVFormatContext& container)
      : Track(container),
        decoder_(av::open_decoder(source)),
        encoder_(av::make_encoder(subtitle_encoder_for(*container.oformat), container)) {
    encoder_->time_base = kMillisecond;
    encoder_->subtitle_header = static_cast<std::uint8_t*>(
        av_memdup(decoder_->subtitle_header, decoder_->subtitle_header_size + 1));
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    av::check(avcodec_open2(encoder_.get(), encoder_->codec, nullptr), ErrorCode::file,
              "convert its subtitles");
    stream_ = &av::add_encoded_stream(container, *encoder_);
  }

  void write(TimedPacket timed) override {
    const Subtitle subtitle(*decoder_, *timed.packet);
    if (subtitle.decoded().num_rects == 0 || !start_at_zero(timed)) return;
    const int size = avcodec_encode_subtitle(encoder_.get(), buffer_.data(), kLargestSubtitleBytes,
                                             &subtitle.decoded());
    if (size <= 0) return;
    const av::Packet packet(av_packet_alloc());
    av::check_write(av_new_packet(packet.get(), size));
    std::memcpy(packet->data, buffer_.data(), size);
    packet->pts = packet->dts = last_tick_ =
        std::max(av::ticks_of(timed.start, kMillisecond), last_tick_ + 1);
    packet->duration = av::ticks_of(timed.duration, kMillisecond);
    av::write_packet(container_, *stream_, *packet, kMillisecond);
  }

 private:
  av::Codec decoder_;
  av::Codec encoder_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(kLargestSubtitleBytes);
  std::int64_t last_tick_ = -1;
};

}  // namespace

bool is_text(const AVStream& subtitles) {
  const AVCodecDescriptor* codec = avcodec_descriptor_get(subtitles.codecpar->codec_id);
  if (codec == nullptr || (codec->props & AV_CODEC_PROP_TEXT_SUB) == 0) return false;
  const av::Codec decoder = av::open_decoder(subtitles);
  return decoder && decoder->subtitle_header != nullptr;
}

bool can_convert_subtitles(const AVStream& source, const AVOutputFormat& format) {
  return subtitle_encoder_for(format) != nullptr && is_text(source);
}

std::unique_ptr<Track> convert_subtitles(const AVStream& source, AVFormatContext& container) {
  return std::make_unique<ConvertedSubtitles>(source, container);
}

std::set<int> subtitles_with_location(const std::filesystem::path& path) {
  av::Input input(path);
  input.find_video();
  std::map<int, av::Codec> unsettled;
  for (AVStream* stream : av::streams_of(*input)) {
    if (is_text(*stream)) {
      unsettled[stream->index] = av::open_decoder(*stream);
    } else {
      stream->discard = AVDISCARD_ALL;
    }
  }
  std::set<int> located;
  const av::Packet packet(av_packet_alloc());
  for (; !unsettled.empty() && av_read_frame(&*input, packet.get()) >= 0;
       av_packet_unref(packet.get())) {
    const auto decoder = unsettled.find(packet->stream_index);
    if (decoder == unsettled.end()) continue;
    const Subtitle subtitle(*decoder->second, *packet);
    // A decoder passes over what it cannot read, but a copy of the stream would still hold that.
    const std::string_view stored(reinterpret_cast<const char*>(packet->data), packet->size);
    if (mentions_location(subtitle.decoded().num_rects > 0 ? subtitle.text() : stored)) {
      located.insert(decoder->first);
      unsettled.erase(decoder);
    }
  }
  return located;
}

}  // namespace facesr
