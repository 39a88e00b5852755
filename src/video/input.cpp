#include "video/input.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/files.hpp"

namespace facesr::av {
namespace {

constexpr ErrorCode kBadInput = ErrorCode::bad_picture;

/// These consist of names and addresses. They could open none, but deserve a plain answer.
constexpr const char* kPlaylists =
    "concat,hls,dash,imf,sdp,rtp,rtsp,sap,vobsub,webm_dash_manifest,avisynth,vapoursynth";
constexpr std::string_view kM3uStart = "#EXTM3U";
/// FFmpeg would draw these as a terminal does.
constexpr const char* kTextFormats = "tty,bin,xbin,adf,idf";

int refuse_to_open(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
  return AVERROR(EACCES);
}

}  // namespace

Input::Input(const std::filesystem::path& path) {
  AVIOContext* file = nullptr;
  check(avio_open(&file, ("file:" + path.string()).c_str(), AVIO_FLAG_READ), ErrorCode::file,
        "open it");
  file_.reset(file);

  // FFmpeg is not told the name, which it would take for a hint or a pattern of other names.
  const AVInputFormat* format = nullptr;
  score_ = av_probe_input_buffer2(file, &format, "", nullptr, 0, 0);
  // Newer FFmpeg knows an M3U list only by its name.
  if (score_ < 0 ? read_file(path, kM3uStart.size()) == kM3uStart
                 : is_any_of(*format, kPlaylists)) {
    fail(kBadInput,
         "cannot read it as a video: it is a playlist, and those are not followed; give the "
         "recordings themselves");
  }
  if (score_ < 0 || is_any_of(*format, kTextFormats))
    fail(kBadInput, "cannot read it as a video: its content is in no format that FFmpeg knows");

  AVFormatContext* container = avformat_alloc_context();
  container->pb = file;
  container->io_open = refuse_to_open;
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "none", 0);
  // Joined transport streams may number their streams anew.
  av_dict_set(&options, "merge_pmt_versions", "1", 0);
  const int status = avformat_open_input(&container, "", format, &options);
  av_dict_free(&options);
  check(status, kBadInput, "read it as a video");
  container_.reset(container);
  container->opaque = &complaint_;
}

AVStream& Input::find_video() {
  check(avformat_find_stream_info(container_.get(), nullptr), kBadInput, "read it as a video");
  const int best = av_find_best_stream(container_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  const auto moves = [](const AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
  };
  const auto streams = streams_of(*container_);
  if (best >= 0 && moves(streams[best])) return *streams[best];
  const auto found = std::ranges::find_if(streams, moves);
  if (found == streams.end()) fail(kBadInput, "it holds no video");
  return **found;
}

bool Input::holds_pictures() const {
  const AVInputFormat& format = *container_->iformat;
  return std::string_view(format.name).ends_with("_pipe") ||
         is_any_of(format, "gif,apng,mjpeg,ico,fits,iff");
}

std::string Input::take_complaint(std::int64_t position) {
  if (!complaint_ || position < complaint_->position) return {};
  return std::exchange(complaint_, std::nullopt)->text;
}

}  // namespace facesr::av
