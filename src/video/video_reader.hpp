#pragma once

#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "io/clip.hpp"
#include "video/ffmpeg.hpp"

namespace facesr {

/// Decodes a video's frames to upright, progressive grey or RGB.
class VideoReader final : public Clip {
 public:
  /// A frame's place in the video stream's own time base.
  struct Timing {
    std::int64_t start;
    std::int64_t duration;
  };

  /// Decodes the first frame, and throws if there is none.
  explicit VideoReader(const std::filesystem::path& path, bool keep_other_packets = false);

  std::optional<Frame> next() override;
  double fraction_read() const override;
  std::string damage() const override { return damage_; }
  double pixel_aspect() const override { return av_q2d(aspect_); }

  /// Of the frame that `next` gave last.
  Timing timing() const { return timing_; }
  /// The sound and subtitle packets read since the last call.
  std::vector<av::Packet> take_other_packets() { return std::exchange(others_, {}); }

  const AVFormatContext& container() const { return *input_; }
  const AVStream& stream() const { return *stream_; }
  Size size() const { return size_; }
  Depth depth() const { return depth_; }
  AVRational aspect() const { return aspect_; }
  AVRational frame_rate() const { return frame_rate_; }
  /// The matrix that the frames were decoded with, stated or assumed.
  AVColorSpace matrix() const { return matrix_; }

 private:
  /// Reads on until a frame is ready or the file ends.
  void fill();
  void read_packet();
  void accept(av::FramePtr frame);
  void set_up_filters(const AVFrame& frame);
  void drain_filters();
  void note_damage(std::string_view cause);
  void check_length();

  av::Input input_;
  AVStream* stream_;
  av::Codec decoder_;
  std::optional<av::Filters> filters_;
  /// The width, height, format and interlacing that the filters expect.
  std::array<int, 4> filtered_kind_{};
  std::deque<av::FramePtr> ready_;
  bool keep_others_;
  std::vector<av::Packet> others_;

  Size size_;
  int channels_ = 3;
  Depth depth_ = Depth::uint8;
  AVRational aspect_{1, 1};
  AVRational frame_rate_;
  AVColorSpace matrix_ = AVCOL_SPC_UNSPECIFIED;

  Timing timing_{};
  std::optional<Timing> last_decoded_;
  std::int64_t first_start_ = 0;
  int decoded_ = 0;
  int given_ = 0;
  double furthest_second_ = 0;
  bool ended_ = false;
  std::string damage_;
};

}  // namespace facesr
