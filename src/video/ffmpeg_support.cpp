#include "video/ffmpeg_support.hpp"

#include "base/stream.hpp"
#include "pipeline/limits.hpp"
#include "video/stamp.hpp"
#include "video/video_writer.hpp"

namespace facesr {
namespace {

struct FrameInFlight {
  VideoSupport::Steps steps;
  VideoReader::Timing timing;
  /// The sound and subtitles that go with it.
  std::vector<TimedPacket> packets;
};

bool has_two_frames(const std::filesystem::path& path) {
  Decoder decoder(path, {}, 0, /*keep_other_packets=*/false);
  return decoder.next() && decoder.next();
}

class Ffmpeg final : public VideoSupport {
 public:
  Ffmpeg() { av::capture_log(); }

  bool is_clip(const std::filesystem::path& path) const override try {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(path, absent)) return false;
    av::Input input(path);
    input.find_video();
    return !(input.holds_pictures() || input.is_doubtful()) || has_two_frames(path);
  } catch (const Error&) {
    return false;
  }

  std::unique_ptr<Clip> open(const std::filesystem::path& path,
                             const ClipOptions& options) const override {
    return std::make_unique<VideoReader>(path, options, VideoReader::Use{});
  }

  Transcoded transcode(const std::filesystem::path& input, const ClipOptions& options,
                       const VideoOutput& output, const Plan& plan,
                       const Workers& workers) const override {
    VideoReader reader(
        input, options,
        {.standard_colour = !can_tag_colour(container_named(output.path), output.lossless),
         .keep_other_packets = true});
    VideoWriter writer(reader, output);
    Transcoded result;
    const auto read = [&]() -> std::optional<FrameInFlight> {
      const std::optional<Frame> frame = reader.next();
      if (!frame) return std::nullopt;
      return FrameInFlight{plan(*frame, reader.fraction_read()), reader.timing(),
                           reader.take_other_packets()};
    };
    const auto enlarge = [](const FrameInFlight& frame) { frame.steps.enlarge(); };
    const auto write = [&](FrameInFlight& frame) {
      writer.write(std::move(frame.packets));
      writer.write(frame.steps.assemble(), frame.timing);
      ++result.frames;
    };
    stream_in_order(workers,
                    frames_at_once(reader.frames().size() * output.scale, workers.threads()), read,
                    enlarge, write);
    writer.write(reader.take_other_packets());
    result.notes = writer.finish();
    result.damage = reader.damage();
    return result;
  }

  std::string read_stamp(const std::filesystem::path& path) const override {
    return read_clip_stamp(path);
  }

  bool is_whole_result(const std::filesystem::path& path) const override { return is_sealed(path); }
};

}  // namespace

const VideoSupport& ffmpeg_support() {
  static const Ffmpeg support;
  return support;
}

}  // namespace facesr
