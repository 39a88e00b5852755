#include "video/video_writer.hpp"

#include "base/fail.hpp"
#include "io/metadata.hpp"
#include "video/stamp.hpp"

namespace facesr {
namespace {

/// What travels inside the source's video stream, and so is lost when that is encoded anew.
std::vector<std::string> notes_on_side_data(const VideoReader& source) {
  const Decoder& decoder = source.decoder();
  std::vector<std::string> notes;
  if (!decoder.side_data(AV_FRAME_DATA_A53_CC).empty())
    notes.emplace_back("the closed captions inside its video were left out");
  if (!decoder.side_data(AV_FRAME_DATA_DYNAMIC_HDR_PLUS).empty())
    notes.emplace_back("its HDR10+ data was left out");
  if (!av::side_data(source.stream(), AV_PKT_DATA_DOVI_CONF).empty())
    notes.emplace_back("its Dolby Vision data was left out");
  return notes;
}

/// MP4 and its kin hold XMP in a box of its own, which may come last.
void add_xmp_box(AVIOContext& file, std::string_view xmp) {
  const std::string box = fmt::format(
      "uuid{}{}", "\xBE\x7A\xCF\xCB\x97\xA9\x42\xE8\x9C\x71\x99\x94\x91\xE3\xAF\xAC", xmp);
  avio_wb32(&file, 4 + box.size());
  avio_write(&file, reinterpret_cast<const unsigned char*>(box.data()),
             static_cast<int>(box.size()));
}

}  // namespace

const AVOutputFormat& container_named(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  // FFmpeg would take .m4v for a raw stream or for an iPod's limits.
  const bool mp4 = av_strcasecmp(extension.c_str(), ".m4v") == 0;
  const AVOutputFormat* format =
      av_guess_format(nullptr, mp4 ? ".mp4" : extension.c_str(), nullptr);
  require(format != nullptr, "{} names no kind of video; write .mp4 or .mkv", path.string());
  return *format;
}

void VideoWriter::Closer::operator()(AVFormatContext* context) const {
  avio_closep(&context->pb);
  avformat_free_context(context);
}

AVFormatContext* VideoWriter::make_container(const std::filesystem::path& path) {
  AVFormatContext* context = nullptr;
  // The transport stream's muxer goes by the name for Blu-ray's longer packets.
  av::check_write(avformat_alloc_output_context2(&context, &container_named(path), nullptr,
                                                 path.extension().c_str()));
  context->flags |= AVFMT_FLAG_BITEXACT;
  return context;
}

VideoWriter::VideoWriter(const VideoReader& source, const VideoOutput& output)
    : source_(source),
      output_(output),
      file_(output.path),
      container_(make_container(output.path)),
      video_(source, *container_, output),
      others_(source, *container_, output),
      tags_(source, *container_, output.keep_metadata) {
  tags_.copy(source.stream(), video_.stream());
  for (const auto& [number, track] : others_.tracks())
    tags_.copy(*source.container().streams[number], track->stream());
  write_header();
}

std::string VideoWriter::descriptor_path() const {
  return fmt::format("/proc/self/fd/{}", file_.descriptor());
}

void VideoWriter::write_header() {
  std::string comment = unsealed_comment(output_.provisional_stamp);
  if (!tags_.comment().empty()) comment += '\n' + tags_.comment();
  av_dict_set(&container_->metadata, "comment", comment.c_str(), 0);
  if (output_.synthesised)
    av_dict_set(&container_->metadata, "digital_source_type", kSynthesisedSource, 0);
  av::check_write(
      avio_open(&container_->pb, ("file:" + descriptor_path()).c_str(), AVIO_FLAG_WRITE));

  // Each muxer takes the options that it knows.
  AVDictionary* options = nullptr;
  // Matroska's checksum of the tags would not survive the seal.
  av_dict_set(&options, "write_crc32", "0", 0);
  if (tags_.needs_key_table())
    av_dict_set(&options, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
  if (!source_.frames().colour().profile.empty())
    av_dict_set(&options, "movflags", "+write_colr+prefer_icc", AV_DICT_APPEND);
  const int status = avformat_write_header(container_.get(), &options);
  av_dict_free(&options);
  av::check_write(status);
}

std::vector<std::string> VideoWriter::notes_on_tags() const {
  const std::string extension = output_.path.extension();
  // Muxers drop what they have no place for without a word, so the file itself is asked.
  if (av::is_any_of(*container_->oformat, "gif,h264,mpegts"))
    return tags_.notes(nullptr, extension);
  return tags_.notes(&*av::Input(descriptor_path()), extension);
}

std::vector<std::string> VideoWriter::finish() {
  std::vector<std::string> notes = source_.notes();
  const auto add = [&](const std::vector<std::string>& more) { notes.append_range(more); };
  add(video_.finish());
  add(others_.finish());
  add(notes_on_side_data(source_));
  av::check_write(av_write_trailer(container_.get()));

  const AVOutputFormat& format = *container_->oformat;
  if (av::is_any_of(format, "gif"))
    add_gif_comment(*container_->pb, unsealed_comment(output_.provisional_stamp));
  if (output_.synthesised && av::is_any_of(format, "mp4,mov"))
    add_xmp_box(*container_->pb, marked_as_synthesised(""));
  if (output_.synthesised && !av::is_any_of(format, "mp4,mov,matroska,webm"))
    notes.emplace_back(kUnmarkedSynthesis);
  const std::string stamp = output_.stamp();
  restamp(descriptor_path(), *container_->pb, output_.provisional_stamp, stamp);
  if (source_.damage().empty()) seal(descriptor_path(), *container_->pb, stamp);
  avio_flush(container_->pb);
  av::check_write(container_->pb->error);
  av::check_write(avio_closep(&container_->pb));
  add(notes_on_tags());
  file_.flush();
  file_.commit(output_.overwrite);
  return notes;
}

}  // namespace facesr
