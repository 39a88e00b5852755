#include "video/frame_converter.hpp"

#include <algorithm>

#include <cmath>

#include "base/fail.hpp"
#include "pipeline/limits.hpp"

namespace facesr {
namespace {

AVRational upright_aspect(const DecodedFrame& frame) {
  return frame.orientation.transposed ? av_inv_q(frame.aspect) : frame.aspect;
}

int rounded_side(double length) {
  return static_cast<int>(std::lround(std::clamp<double>(length, 1, kMaxInputSide + 1)));
}

}  // namespace

Size upright_size(const DecodedFrame& frame) {
  const AVFrame& pixels = *frame.pixels;
  return frame.orientation.transposed ? Size{pixels.height, pixels.width}
                                      : Size{pixels.width, pixels.height};
}

FrameConverter::FrameConverter(const DecodedFrame& first, Colour colour, const ClipOptions& options,
                               bool standard_colour)
    : colour_(std::move(colour)),
      converts_colour_(standard_colour && !colour_.is_standard()),
      deinterlace_all_(options.deinterlace),
      aspect_(upright_aspect(first)),
      canvas_(options.canvas.value_or(upright_size(first))),
      area_(options.crop.value_or(whole(canvas_))) {
  const auto& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(first.pixels->format));
  const bool paletted = (format.flags & AV_PIX_FMT_FLAG_PAL) != 0;
  channels_ = format.nb_components < 3 && !paletted ? 1 : 3;
  depth_ = format.comp[0].depth > 8 ? Depth::uint16 : Depth::uint8;
  check_enlargeable(canvas_, channels_ * bytes_per_sample(depth_), 1);
  if (is_empty(area_) || area_.x < 0 || area_.y < 0 || area_.width > canvas_.width - area_.x ||
      area_.height > canvas_.height - area_.y) {
    fail(ErrorCode::bad_picture, "the crop {},{},{},{} reaches outside the {}x{} frame", area_.x,
         area_.y, area_.width, area_.height, canvas_.width, canvas_.height);
  }
  shown_colour_ = converts_colour_ ? Colour{} : colour_;
  if (converts_colour_ && colour_.is_hdr()) notes_.emplace_back("its HDR was converted to SDR");
}

Size FrameConverter::canvas_for(const DecodedFrame& frame) const {
  const Size size = upright_size(frame);
  const double stretch = av_q2d(upright_aspect(frame)) / av_q2d(aspect_);
  return {rounded_side(size.width * std::max(1.0, stretch)),
          rounded_side(size.height * std::max(1.0, 1 / stretch))};
}

std::string FrameConverter::chain_for(const Kind& kind) const {
  std::string chain;
  if (kind.deinterlaced)
    chain += fmt::format("bwdif=send_frame:deint={},", deinterlace_all_ ? "all" : "interlaced");
  if (kind.orientation.transposed) chain += "transpose=cclock_flip,";
  if (kind.orientation.mirrored) chain += "hflip,";
  if (kind.orientation.upside_down) chain += "vflip,";
  constexpr const char* kExact = "flags=bicubic+accurate_rnd+full_chroma_int";
  chain += fmt::format("scale={}:{}:in_color_matrix={}:out_range=pc:{},", kind.fitted.width,
                       kind.fitted.height, matrix_name(kind.matrix), kExact);
  if (converts_colour_) chain += fmt::format("{},scale={},", filters_to_standard(colour_), kExact);
  const char* pixels = av_get_pix_fmt_name(av::packed_format(channels_, depth_));
  chain += fmt::format("format={}", pixels);
  if (kind.fitted != canvas_)
    chain += fmt::format(",pad={}:{}:-1:-1,format={}", canvas_.width, canvas_.height, pixels);
  return chain;
}

void FrameConverter::push(DecodedFrame& frame) {
  AVFrame& pixels = *frame.pixels;
  const Size shape = canvas_for(frame);
  const double zoom = std::min(static_cast<double>(canvas_.width) / shape.width,
                               static_cast<double>(canvas_.height) / shape.height);
  const bool tagged =
      pixels.colorspace != AVCOL_SPC_UNSPECIFIED && pixels.colorspace != AVCOL_SPC_RGB;
  const Kind kind{{pixels.width, pixels.height},
                  pixels.format,
                  {rounded_side(shape.width * zoom), rounded_side(shape.height * zoom)},
                  frame.orientation,
                  tagged ? pixels.colorspace : colour_.matrix,
                  deinterlace_all_ || kind_.deinterlaced || av::is_interlaced(pixels)};
  if (kind != kind_) {
    const std::string resized = fmt::format(
        "its frames change size, and all were fitted into {}x{}", canvas_.width, canvas_.height);
    if (upright_size(frame) != canvas_ && !std::ranges::contains(notes_, resized))
      notes_.push_back(resized);
    flush();
    filters_.emplace(pixels, AVRational{1, 1}, chain_for(kind));
    kind_ = kind;
  }
  // Times stay with the caller, since deinterlacers rescale them differently in each version.
  pixels.pts = frame.number;
  filters_->push(&pixels);
  drain();
}

void FrameConverter::flush() {
  if (!filters_) return;
  filters_->push(nullptr);
  drain();
  filters_.reset();
}

void FrameConverter::drain() {
  while (av::FramePtr frame = filters_->pull()) ready_.push_back(std::move(frame));
}

std::optional<Image> FrameConverter::pull() {
  if (ready_.empty()) return std::nullopt;
  const av::FramePtr frame = std::move(ready_.front());
  ready_.pop_front();
  const std::ptrdiff_t sample = bytes_per_sample(depth_);
  const ImageView all(frame->data[0], canvas_, channels_, depth_,
                      {frame->linesize[0], channels_ * sample, sample});
  return Image(all.crop(area_));
}

}  // namespace facesr
