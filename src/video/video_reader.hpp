#pragma once

#include "io/clip.hpp"
#include "video/frame_converter.hpp"

namespace facesr {

/// A range of a video, as upright, progressive grey or RGB frames.
class VideoReader final : public Clip {
 public:
  struct Use {
    /// Convert HDR and wide gamuts, for results that carry no tags.
    bool standard_colour = true;
    bool keep_other_packets = false;
  };

  /// A frame's place in the range, which starts at 0.
  struct Timing {
    Time start;
    Time duration;
  };

  /// Decodes the first frame, and throws if there is none.
  VideoReader(std::filesystem::path path, const ClipOptions& options, Use use);

  std::optional<Frame> next() override;
  void skip_to(int frame) override;
  double fraction_read() const override;
  int expected_frames() const override;
  std::string damage() const override { return decoder_->damage(); }
  std::vector<std::string> notes() const override;
  double pixel_aspect() const override { return av_q2d(converter_->aspect()); }

  /// Of the frame that `next` gave last.
  Timing timing() const { return timing_; }
  /// The other streams' packets up to that frame, or all that are left once the frames have ended.
  /// Their times are in the range, and those just before it are negative.
  std::vector<TimedPacket> take_other_packets();

  const std::filesystem::path& path() const { return path_; }
  const Decoder& decoder() const { return *decoder_; }
  const AVFormatContext& container() const { return decoder_->demuxer().container(); }
  const AVStream& stream() const { return decoder_->demuxer().video(); }
  const FrameConverter& frames() const { return *converter_; }
  bool is_cropped() const { return options_.crop.has_value(); }
  /// The source's number for the first frame of the range.
  int first_frame() const { return first_frame_; }
  /// What the file's clock reads where the range starts.
  Time starting_clock() const { return decoder_->timeline().origin() + zero_; }
  /// How long the range is at most; nothing if it runs to the end.
  std::optional<Time> length() const;

 private:
  struct Converting {
    int number;
    Time start;
    Time duration;
  };

  void open(int first_wanted);
  /// The next decoded frame before the end of the range, lasting until the one after it.
  std::optional<DecodedFrame> take();
  bool has_more() const { return upcoming_ && upcoming_->start < end_; }
  void convert(DecodedFrame frame);
  [[noreturn]] void fail_for_growth(const DecodedFrame& grown);

  std::filesystem::path path_;
  ClipOptions options_;
  Use use_;
  Time start_;
  Time end_;
  std::optional<Decoder> decoder_;
  std::optional<DecodedFrame> upcoming_;
  std::optional<FrameConverter> converter_;
  std::deque<Converting> converting_;

  /// Where on the clip's timeline the range's own starts.
  Time zero_{};
  int first_frame_ = 0;
  Timing timing_{};
  bool ended_ = false;
};

}  // namespace facesr
