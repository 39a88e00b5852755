#include "video/ffmpeg_support.hpp"

#include "image/geometry.hpp"
#include "video/video_writer.hpp"

namespace facesr {
namespace {

/// The enlarged pixels in one run of frames. Two runs are in memory at once.
constexpr std::int64_t kRunPixels = 16'000'000;

/// Consecutive frames, with the sound that was read along with them.
struct FrameRun {
  std::vector<Frame> frames;
  std::vector<VideoReader::Timing> timings;
  std::vector<av::Packet> packets;
};

FrameRun read_run(VideoReader& reader, std::int64_t length) {
  FrameRun run;
  while (std::ssize(run.frames) < length) {
    std::optional<Frame> frame = reader.next();
    if (!frame) break;
    run.frames.push_back(std::move(*frame));
    run.timings.push_back(reader.timing());
  }
  run.packets = reader.take_other_packets();
  return run;
}

void write_run(const FrameRun& run, VideoWriter& writer) {
  for (const av::Packet& packet : run.packets) writer.copy(*packet);
  for (std::size_t i = 0; i < run.frames.size(); ++i)
    writer.write(run.frames[i].image, run.timings[i]);
}

class Ffmpeg final : public VideoSupport {
 public:
  std::unique_ptr<Clip> open(const std::filesystem::path& path) const override {
    return std::make_unique<VideoReader>(path);
  }

  Transcoded transcode(const std::filesystem::path& input, const VideoOutput& output,
                       const Enlarge& enlarge, const Workers& workers) const override {
    VideoReader reader(input, /*keep_other_packets=*/true);
    VideoWriter writer(reader, output);
    const std::int64_t length =
        std::clamp<std::int64_t>(kRunPixels / pixel_count(reader.size() * output.scale), 1, 16);
    Transcoded result;
    FrameRun done;
    do {
      FrameRun run = read_run(reader, length);
      workers.for_each(2, [&](int task) {
        task == 0 ? enlarge(run.frames, reader.fraction_read()) : write_run(done, writer);
      });
      result.frames += static_cast<int>(run.frames.size());
      done = std::move(run);
    } while (!done.frames.empty());
    write_run(done, writer);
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
