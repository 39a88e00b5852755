extern "C" {
#include <libavutil/audio_fifo.h>
}

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "video/filters.hpp"
#include "video/track.hpp"

namespace facesr {
namespace {

/// Transparent for AAC and Opus, though the sound has usually been compressed once already.
constexpr int kBitsPerSecondPerChannel = 96'000;
/// In seconds. Less is not seen, and timestamps that merely jitter must not be heard.
constexpr double kLongestStray = 0.04;
/// For encoders that take any number.
constexpr int kUsualSamplesPerFrame = 1024;

const char* sound_encoder_for(const AVOutputFormat& format, bool lossless) {
  if (av::is_any_of(format, "webm")) return "libopus";
  if (av::is_any_of(format, "matroska")) return "flac";
  if (av::is_any_of(format, "avi")) return "pcm_s16le";
  return lossless && av::is_any_of(format, kMp4Family) ? "alac" : "aac";
}

/// The lowest that loses nothing, or else the highest.
int sample_rate_for(const AVCodec& codec, int source) {
  const int* const rates = av::sample_rates_of(codec);
  if (rates == nullptr) return source;
  const auto badness = [source](int rate) {
    return std::pair(rate < source, std::abs(rate - source));
  };
  const int* best = rates;
  for (const int* rate = best; *rate != 0; ++rate) {
    if (badness(*rate) < badness(*best)) best = rate;
  }
  return *best;
}

AVChannelLayout layout_for(const AVCodec& codec, int channels) {
  for (const AVChannelLayout* layout = av::layouts_of(codec);
       layout != nullptr && layout->nb_channels != 0; ++layout) {
    if (layout->nb_channels == channels) return *layout;
  }
  // The arrangements that Opus, FLAC and AAC share. More channels are mixed down to the last.
  constexpr std::array<std::uint64_t, 8> kLayouts{
      AV_CH_LAYOUT_MONO,    AV_CH_LAYOUT_STEREO,       AV_CH_LAYOUT_SURROUND,
      AV_CH_LAYOUT_QUAD,    AV_CH_LAYOUT_5POINT0_BACK, AV_CH_LAYOUT_5POINT1_BACK,
      AV_CH_LAYOUT_6POINT1, AV_CH_LAYOUT_7POINT1};
  if (channels > std::ssize(kLayouts)) return layout_for(codec, kLayouts.size());
  AVChannelLayout layout{};
  av_channel_layout_from_mask(&layout, kLayouts[channels - 1]);
  return layout;
}

/// Encoders list the narrowest first.
AVSampleFormat sample_format_for(const AVCodec& codec, AVSampleFormat source) {
  const AVSampleFormat* format = av::sample_formats_of(codec);
  while (format[1] != AV_SAMPLE_FMT_NONE &&
         av_get_bytes_per_sample(*format) < av_get_bytes_per_sample(source)) {
    ++format;
  }
  return *format;
}

class SoundTrack final : public Track {
 public:
  SoundTrack(av::Codec decoder, AVFormatContext& container, bool lossless)
      : Track(container),
        decoder_(std::move(decoder)),
        encoder_(av::make_encoder(sound_encoder_for(*container.oformat, lossless), container)) {
    const AVCodec& codec = *encoder_->codec;
    encoder_->sample_rate = sample_rate_for(codec, decoder_->sample_rate);
    encoder_->ch_layout = layout_for(codec, decoder_->ch_layout.nb_channels);
    encoder_->sample_fmt = sample_format_for(codec, decoder_->sample_fmt);
    encoder_->bit_rate = kBitsPerSecondPerChannel * encoder_->ch_layout.nb_channels;
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->flags |= AV_CODEC_FLAG_BITEXACT;
    av::check(avcodec_open2(encoder_.get(), &codec, nullptr), ErrorCode::file, "encode its sound");
    stream_ = &av::add_encoded_stream(container, *encoder_);
    samples_.reset(av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1));
  }

  void write(TimedPacket timed) override {
    AVPacket& packet = *timed.packet;
    packet.pts = packet.dts = av::ticks_of(timed.start, decoder_->pkt_timebase);
    decode(&packet);
  }

  void finish() override {
    decode(nullptr);
    flush_resampler();
    encode_samples(/*all=*/true);
    encode(nullptr);
  }

 private:
  struct FifoDeleter {
    void operator()(AVAudioFifo* fifo) const { av_audio_fifo_free(fifo); }
  };

  /// A packet that cannot be decoded leaves a gap, which the resampler fills with silence.
  void decode(const AVPacket* packet) {
    if (avcodec_send_packet(decoder_.get(), packet) < 0) ++damaged_;
    const av::FramePtr frame(av_frame_alloc());
    while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) resample(*frame);
    encode_samples(/*all=*/false);
  }

  void resample(AVFrame& frame) {
    const std::tuple kind(frame.sample_rate, frame.format, av::name_of(frame.ch_layout));
    if (std::exchange(kind_, kind) != kind) {
      flush_resampler();
      // The sound is padded or cut wherever it strays from its timestamps, from the very start.
      const std::int64_t so_far = encoded_ + av_audio_fifo_size(samples_.get());
      resampler_.emplace(
          frame, decoder_->pkt_timebase,
          fmt::format("aresample=async=1:min_hard_comp={}:first_pts={},aformat=r={}:f={}:cl={}",
                      kLongestStray, av_rescale(so_far, frame.sample_rate, encoder_->sample_rate),
                      encoder_->sample_rate, av_get_sample_fmt_name(encoder_->sample_fmt),
                      av::name_of(encoder_->ch_layout)));
    }
    resampler_->push(&frame);
    collect_samples();
  }

  void flush_resampler() {
    if (!resampler_) return;
    resampler_->push(nullptr);
    collect_samples();
  }

  void collect_samples() {
    while (const av::FramePtr frame = resampler_->pull()) {
      av::check_write(av_audio_fifo_write(
          samples_.get(), reinterpret_cast<void**>(frame->extended_data), frame->nb_samples));
    }
  }

  void encode_samples(bool all) {
    const int size = encoder_->frame_size > 0 ? encoder_->frame_size : kUsualSamplesPerFrame;
    while (av_audio_fifo_size(samples_.get()) >= (all ? 1 : size)) {
      const av::FramePtr frame(av_frame_alloc());
      frame->format = encoder_->sample_fmt;
      frame->ch_layout = encoder_->ch_layout;
      frame->sample_rate = encoder_->sample_rate;
      frame->nb_samples = std::min(size, av_audio_fifo_size(samples_.get()));
      frame->pts = encoded_;
      av::check_write(av_frame_get_buffer(frame.get(), 0));
      encoded_ += av_audio_fifo_read(samples_.get(), reinterpret_cast<void**>(frame->extended_data),
                                     frame->nb_samples);
      encode(frame.get());
    }
  }

  void encode(const AVFrame* frame) {
    av::encode(*encoder_, frame, [&](AVPacket& packet) {
      av::write_packet(container_, *stream_, packet, encoder_->time_base);
    });
  }

  av::Codec decoder_;
  av::Codec encoder_;
  /// The rate, format and layout that the resampler expects.
  std::tuple<int, int, std::string> kind_;
  std::optional<av::Filters> resampler_;
  std::unique_ptr<AVAudioFifo, FifoDeleter> samples_;
  std::int64_t encoded_ = 0;
};

}  // namespace

std::unique_ptr<Track> encode_sound(const AVStream& source, AVFormatContext& container,
                                    bool lossless) {
  av::Codec decoder = av::open_decoder(source);
  if (!decoder || decoder->sample_rate <= 0 || decoder->ch_layout.nb_channels <= 0) return nullptr;
  return std::make_unique<SoundTrack>(std::move(decoder), container, lossless);
}

}  // namespace facesr
