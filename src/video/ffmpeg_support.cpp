#include "video/ffmpeg_support.hpp"

#include "base/stream.hpp"
#include "image/geometry.hpp"
#include "video/video_writer.hpp"

namespace facesr {
namespace {

/// Frames are enlarged side by side up to this many pixels; further threads share a frame's tiles.
constexpr std::int64_t kPixelsInFlight = 32'000'000;

struct FrameInFlight {
  Image image;
  VideoSupport::Enlarge enlarge;
  VideoReader::Timing timing;
  /// The sound and subtitles that were read along with it.
  std::vector<av::Packet> packets;
};

class Ffmpeg final : public VideoSupport {
 public:
  bool is_clip(const std::filesystem::path& path) const override { return has_video_name(path); }
  bool is_whole_result(const std::filesystem::path&) const override { return true; }

  std::unique_ptr<Clip> open(const std::filesystem::path& path, const ClipOptions&) const override {
    return std::make_unique<VideoReader>(path);
  }

  Transcoded transcode(const std::filesystem::path& input, const ClipOptions&,
                       const VideoOutput& output, const Plan& plan,
                       const Workers& workers) const override {
    VideoReader reader(input, /*keep_other_packets=*/true);
    VideoWriter writer(reader, output);
    Transcoded result;
    const auto read = [&]() -> std::optional<FrameInFlight> {
      std::optional<Frame> frame = reader.next();
      if (!frame) return std::nullopt;
      Enlarge enlarge = plan(*frame, reader.fraction_read());
      return FrameInFlight{std::move(frame->image), std::move(enlarge), reader.timing(),
                           reader.take_other_packets()};
    };
    const auto enlarge = [](FrameInFlight& frame) { frame.image = frame.enlarge(frame.image); };
    const auto write = [&](FrameInFlight& frame) {
      writer.copy(frame.packets);
      writer.write(std::move(frame.image), frame.timing);
      ++result.frames;
    };
    const auto fitting =
        static_cast<int>(kPixelsInFlight / pixel_count(reader.size() * output.scale));
    stream_in_order(workers, std::clamp(fitting, 2, std::max(2, workers.threads())), read, enlarge,
                    write);
    writer.copy(reader.take_other_packets());
    result.notes = writer.finish();
    result.damage = reader.damage();
    return result;
  }

  std::string read_stamp(const std::filesystem::path& path) const override try {
    const av::Input input = av::open_input(path);
    const AVDictionaryEntry* tag = av_dict_get(input->metadata, "comment", nullptr, 0);
    const std::string_view comment = tag != nullptr ? tag->value : "";
    return std::string(comment.starts_with(kStampPrefix) ? comment.substr(kStampPrefix.size())
                                                         : "");
  } catch (const Error&) {
    return {};
  }
};

}  // namespace

const VideoSupport& ffmpeg_support() {
  static const Ffmpeg support;
  return support;
}

}  // namespace facesr
