#include "video/video_writer.hpp"

#include "base/fail.hpp"
#include "image/geometry.hpp"

namespace facesr {
namespace {

constexpr int kLargestVideoSide = 16384;

struct Encoding {
  const char* encoder;
  AVPixelFormat pixels;
  const char* options;
};

Encoding choose_encoding(std::string_view container, bool lossless, bool deep, bool even) {
  // Without B-frames, timestamps leave the encoder in order and the container keeps them exactly.
  if (container == "gif") return {"gif", AV_PIX_FMT_PAL8, ""};
  if (container == "webm") {
    return lossless ? Encoding{"libvpx-vp9", AV_PIX_FMT_GBRP, "lossless=1:cpu-used=5"}
                    : Encoding{"libvpx-vp9", AV_PIX_FMT_YUV420P, "crf=18:b=0:cpu-used=5"};
  }
  if (lossless && (container == "matroska" || container == "avi"))
    return {"ffv1", deep ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_0RGB32, ""};
  if (lossless) return {"libx264rgb", AV_PIX_FMT_RGB24, "qp=0:preset=ultrafast"};
  const AVPixelFormat halved = deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
  const AVPixelFormat full = deep ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV444P;
  // An enlargement is smooth, so a wider search for motion would buy little.
  return {"libx264", even ? halved : full, "crf=17:preset=ultrafast:deblock=0,0:8x8dct=1:bf=0"};
}

int check_write(int status) { return av::check(status, ErrorCode::file, "write the video"); }

/// FFmpeg copies any pixels that it is only lent.
av::FramePtr frame_owning(Image image) {
  av::FramePtr frame(av_frame_alloc());
  frame->width = image.width();
  frame->height = image.height();
  frame->format = av::packed_format(image.channels(), image.depth());
  frame->data[0] = reinterpret_cast<std::uint8_t*>(image.data());
  frame->linesize[0] = static_cast<int>(image.view().strides().row);
  const std::size_t bytes = image.byte_count();
  const auto release = [](void* owner, std::uint8_t*) { delete static_cast<Image*>(owner); };
  frame->buf[0] = av_buffer_create(frame->data[0], bytes, release, new Image(std::move(image)), 0);
  return frame;
}

}  // namespace

void VideoWriter::Closer::operator()(AVFormatContext* context) const {
  avio_closep(&context->pb);
  avformat_free_context(context);
}

VideoWriter::VideoWriter(const VideoReader& source, const VideoOutput& output)
    : source_(source), output_(output), file_(output.path) {
  AVFormatContext* context = nullptr;
  check_write(
      avformat_alloc_output_context2(&context, nullptr, nullptr, output.path.filename().c_str()));
  container_.reset(context);
  open_encoder();
  add_copied_streams();
  write_header();
}

void VideoWriter::open_encoder() {
  const Size size = source_.size() * output_.scale;
  if (std::max(size.width, size.height) > kLargestVideoSide) {
    fail(ErrorCode::too_large,
         "the result would be {}x{}, and video holds {} pixels a side; use a smaller scale",
         size.width, size.height, kLargestVideoSide);
  }
  const std::string_view kind = container_->oformat->name;
  const bool deep = source_.depth() != Depth::uint8;
  const Encoding encoding = choose_encoding(kind, output_.lossless, deep, size / 2 * 2 == size);
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(encoding.pixels);
  if (deep && pixels.comp[0].depth == 8)
    notes_.emplace_back("the result was rounded to 8 bits; .mkv keeps more");
  if (kind == "gif") notes_.emplace_back("GIF holds 256 colours, so the result was dithered");
  const AVCodec* codec = avcodec_find_encoder_by_name(encoding.encoder);
  if (codec == nullptr)
    fail(ErrorCode::file, "this FFmpeg lacks the {} encoder; try --lossless with .mkv",
         encoding.encoder);

  const AVStream& original = source_.stream();
  const bool yuv = (pixels.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0;
  encoder_.reset(avcodec_alloc_context3(codec));
  encoder_->width = size.width;
  encoder_->height = size.height;
  encoder_->pix_fmt = encoding.pixels;
  encoder_->sample_aspect_ratio = source_.aspect();
  encoder_->framerate = source_.frame_rate();
  // AVI stores an empty frame for every tick that has none.
  encoder_->time_base = kind == "avi" ? av_inv_q(source_.frame_rate()) : original.time_base;
  encoder_->colorspace = yuv ? source_.matrix() : AVCOL_SPC_RGB;
  encoder_->color_range = yuv ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  encoder_->color_primaries = original.codecpar->color_primaries;
  encoder_->color_trc = original.codecpar->color_trc;
  encoder_->thread_count = 1;  // An encoder's own threads change its output.
  if ((container_->oformat->flags & AVFMT_GLOBALHEADER) != 0)
    encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  AVDictionary* options = nullptr;
  av_dict_parse_string(&options, encoding.options, "=", ":", 0);
  const int status = avcodec_open2(encoder_.get(), codec, &options);
  av_dict_free(&options);
  check_write(status);

  conversion_ =
      kind == "gif"
          ? "format=bgra,split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"
          : fmt::format(
                "scale=in_range=pc:out_range={}:out_color_matrix={}:flags=bilinear,format={}",
                yuv ? "tv" : "pc", av::matrix_name(source_.matrix()), pixels.name);
  stream_ = avformat_new_stream(container_.get(), nullptr);
  check_write(avcodec_parameters_from_context(stream_->codecpar, encoder_.get()));
  stream_->time_base = encoder_->time_base;
  stream_->avg_frame_rate = original.avg_frame_rate;
  stream_->sample_aspect_ratio = source_.aspect();
}

void VideoWriter::add_copied_streams() {
  const AVFormatContext& input = source_.container();
  const std::string_view kind = container_->oformat->name;
  for (const AVStream* original : std::span(input.streams, input.nb_streams)) {
    const AVCodecParameters& codec = *original->codecpar;
    const bool sound = codec.codec_type == AVMEDIA_TYPE_AUDIO;
    if (original == &source_.stream() || codec.codec_type == AVMEDIA_TYPE_DATA) continue;
    const bool fits =
        (sound || codec.codec_type == AVMEDIA_TYPE_SUBTITLE) &&
        (avformat_query_codec(container_->oformat, codec.codec_id, FF_COMPLIANCE_NORMAL) == 1 ||
         (sound && kind == "mpegts"));
    if (!fits && sound && kind != "gif" && kind != "h264") {
      fail(ErrorCode::file, "{} cannot hold its {} sound; write .mkv instead",
           output_.path.extension().string(), avcodec_get_name(codec.codec_id));
    }
    if (!fits) {
      notes_.push_back(fmt::format("its stream {} ({}) was left out", original->index,
                                   avcodec_get_name(codec.codec_id)));
      continue;
    }
    AVStream* copy = avformat_new_stream(container_.get(), nullptr);
    copies_[original->index] = {original, copy};
    check_write(avcodec_parameters_copy(copy->codecpar, &codec));
    copy->codecpar->codec_tag = 0;
    copy->time_base = original->time_base;
    copy->disposition = original->disposition;
    av_dict_copy(&copy->metadata, original->metadata, 0);
  }
}

void VideoWriter::write_header() {
  const AVDictionary* tags = source_.container().metadata;
  if (output_.keep_metadata) av_dict_copy(&container_->metadata, tags, 0);
  for (const char* kept : {"creation_time", "date", "artist", "copyright", "title"}) {
    if (const AVDictionaryEntry* tag = av_dict_get(tags, kept, nullptr, 0))
      av_dict_set(&container_->metadata, kept, tag->value, 0);
  }
  av_dict_set(&container_->metadata, "comment",
              fmt::format("{}{}", kStampPrefix, output_.stamp).c_str(), 0);
  container_->flags |= AVFMT_FLAG_BITEXACT;
  // The container is opened by its descriptor, since it has no name yet.
  check_write(avio_open(&container_->pb,
                        fmt::format("file:/proc/self/fd/{}", file_.descriptor()).c_str(),
                        AVIO_FLAG_WRITE));
  check_write(avformat_write_header(container_.get(), nullptr));
}

void VideoWriter::write(Image image, VideoReader::Timing timing) {
  const av::FramePtr frame = frame_owning(std::move(image));
  const AVRational unit = source_.stream().time_base;
  frame->pts = last_timestamp_ =
      std::max(av_rescale_q(timing.start, unit, encoder_->time_base), last_timestamp_ + 1);
  durations_[frame->pts] = av_rescale_q(timing.duration, unit, encoder_->time_base);
  if (!filters_) filters_.emplace(*frame, encoder_->time_base, conversion_);
  filters_->push(frame.get());
  encode_converted();
}

void VideoWriter::encode_converted() {
  while (const av::FramePtr converted = filters_->pull()) {
    converted->sample_aspect_ratio = source_.aspect();
    encode(converted.get());
  }
}

void VideoWriter::encode(AVFrame* frame) {
  check_write(avcodec_send_frame(encoder_.get(), frame));
  const av::Packet packet(av_packet_alloc());
  while (true) {
    const int status = avcodec_receive_packet(encoder_.get(), packet.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    check_write(status);
    if (const auto duration = durations_.extract(packet->pts)) packet->duration = duration.mapped();
    packet->stream_index = stream_->index;
    av_packet_rescale_ts(packet.get(), encoder_->time_base, stream_->time_base);
    check_write(av_interleaved_write_frame(container_.get(), packet.get()));
  }
}

void VideoWriter::copy(std::span<const av::Packet> packets) {
  for (const av::Packet& packet : packets) {
    const auto found = copies_.find(packet->stream_index);
    if (found == copies_.end()) continue;
    const auto [from, to] = found->second;
    av_packet_rescale_ts(packet.get(), from->time_base, to->time_base);
    packet->stream_index = to->index;
    packet->pos = -1;
    check_write(av_interleaved_write_frame(container_.get(), packet.get()));
  }
}

std::vector<std::string> VideoWriter::finish() {
  filters_->push(nullptr);
  encode_converted();
  encode(nullptr);
  check_write(av_write_trailer(container_.get()));
  check_write(avio_closep(&container_->pb));
  file_.commit(output_.overwrite);
  return notes_;
}

}  // namespace facesr
