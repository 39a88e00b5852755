#pragma once

#include "image/geometry.hpp"
#include "io/clip.hpp"
#include "video/colour.hpp"
#include "video/filters.hpp"

namespace facesr {

/// A frame's size once it is upright.
Size upright_size(const DecodedFrame& frame);

/// Turns decoded frames into upright, progressive grey or RGB images of one size, one for one.
class FrameConverter {
 public:
  /// `first` sets the size, depth and pixel aspect. With `standard_colour`, HDR and wide gamuts are
  /// converted.
  FrameConverter(const DecodedFrame& first, Colour colour, const ClipOptions& options,
                 bool standard_colour);

  /// The smallest canvas in which the frame keeps its shape and all its pixels.
  Size canvas_for(const DecodedFrame& frame) const;
  /// What frames are fitted into, before the crop.
  Size canvas() const { return canvas_; }

  void push(DecodedFrame& frame);
  void flush();
  /// Nothing if none is ready.
  std::optional<Image> pull();

  Size size() const { return size_of(area_); }
  Depth depth() const { return depth_; }
  AVRational aspect() const { return aspect_; }
  /// Of the images.
  const Colour& colour() const { return shown_colour_; }
  /// What has been lost on the way so far.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  /// All that a chain of filters is made for.
  struct Kind {
    Size size;
    int format;
    Size fitted;
    Orientation orientation;
    AVColorSpace matrix;
    bool deinterlaced;

    bool operator==(const Kind&) const = default;
  };

  std::string chain_for(const Kind& kind) const;
  void drain();

  Colour colour_;
  Colour shown_colour_;
  bool converts_colour_;
  bool deinterlace_all_;
  int channels_;
  Depth depth_;
  AVRational aspect_;
  Size canvas_;
  Rect area_;
  Kind kind_{};
  std::optional<av::Filters> filters_;
  std::deque<av::FramePtr> ready_;
  std::vector<std::string> notes_;
};

}  // namespace facesr
