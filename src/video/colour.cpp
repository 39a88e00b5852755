#include "video/colour.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "video/filters.hpp"

namespace facesr {
namespace {

/// BT.2408 puts paper white at this many candelas a square metre.
constexpr double kReferenceWhite = 203;
/// HLG's nominal peak, and the usual one of PQ.
constexpr double kUsualPeak = 1000;
/// Light up to this share of white, which includes skin, is kept as it is. The rest is rolled off.
constexpr double kKnee = 0.7;

template <class Data>
std::optional<Data> read_as(std::span<const std::uint8_t> bytes) {
  if (bytes.size() < sizeof(Data)) return std::nullopt;
  Data data;
  std::memcpy(&data, bytes.data(), sizeof data);
  return data;
}

template <class Data>
std::span<const std::uint8_t> bytes_of(const Data& data) {
  return {reinterpret_cast<const std::uint8_t*>(&data), sizeof data};
}

double peak_of(const Colour& colour) {
  if (colour.transfer != AVCOL_TRC_SMPTE2084) return kUsualPeak;
  if (colour.light_level && colour.light_level->MaxCLL > 0) return colour.light_level->MaxCLL;
  const auto& display = colour.mastering;
  return display && display->has_luminance != 0 && display->max_luminance.den > 0
             ? av_q2d(display->max_luminance)
             : kUsualPeak;
}

bool has_wide_gamut(AVColorPrimaries primaries) {
  return primaries == AVCOL_PRI_BT2020 || primaries == AVCOL_PRI_SMPTE431 ||
         primaries == AVCOL_PRI_SMPTE432;
}

}  // namespace

bool Colour::is_hdr() const {
  return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

bool Colour::is_standard() const {
  return !is_hdr() && transfer != AVCOL_TRC_LINEAR && !has_wide_gamut(primaries);
}

Colour colour_of(const AVFrame& frame, const Decoder& decoder) {
  const AVStream& stream = decoder.demuxer().video();
  const AVCodecParameters& stated = *stream.codecpar;
  const auto side_data = [&](AVFrameSideDataType in_frames, AVPacketSideDataType in_container) {
    const auto data = decoder.side_data(in_frames);
    return data.empty() ? av::side_data(stream, in_container) : data;
  };
  const auto either = [](auto first, auto second, auto unspecified) {
    // In H.273's tables, 0 and 3 are reserved, or mean RGB, which leaves a result's matrix open.
    const auto is_stated = [&](int value) {
      return value != unspecified && value != 0 && value != 3;
    };
    return is_stated(first) ? first : is_stated(second) ? second : unspecified;
  };
  Colour colour{
      either(frame.colorspace, stated.color_space, AVCOL_SPC_UNSPECIFIED),
      either(frame.color_primaries, stated.color_primaries, AVCOL_PRI_UNSPECIFIED),
      either(frame.color_trc, stated.color_trc, AVCOL_TRC_UNSPECIFIED),
      read_as<AVMasteringDisplayMetadata>(side_data(AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                                                    AV_PKT_DATA_MASTERING_DISPLAY_METADATA)),
      read_as<AVContentLightMetadata>(
          side_data(AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL))};
  const auto profile = side_data(AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE);
  colour.profile.assign(profile.begin(), profile.end());
  if (colour.matrix == AVCOL_SPC_UNSPECIFIED) {
    // Players take an untagged clip as BT.709 if it is high definition, and as BT.601 otherwise.
    const bool high_definition = frame.width >= 1280 || frame.height > 576;
    colour.matrix = colour.primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL
                    : high_definition                    ? AVCOL_SPC_BT709
                                                         : AVCOL_SPC_SMPTE170M;
  }
  return colour;
}

const char* matrix_name(AVColorSpace matrix) {
  if (matrix == AVCOL_SPC_BT709) return "bt709";
  if (matrix == AVCOL_SPC_FCC) return "fcc";
  if (matrix == AVCOL_SPC_SMPTE240M) return "smpte240m";
  return matrix == AVCOL_SPC_BT2020_NCL || matrix == AVCOL_SPC_BT2020_CL ? "bt2020" : "bt601";
}

std::string filters_to_standard(const Colour& colour) {
  if (avfilter_get_by_name("zscale") == nullptr)
    fail(ErrorCode::bad_picture,
         "its colours must be converted, but this FFmpeg was built without zimg");
  // Every ordinary curve is shown alike, so it is only undone to change the gamut.
  const bool ordinary = !colour.is_hdr() && colour.transfer != AVCOL_TRC_LINEAR;
  const bool wide = has_wide_gamut(colour.primaries);
  const bool assumed_wide = colour.is_hdr() && colour.primaries == AVCOL_PRI_UNSPECIFIED;
  std::string chain = fmt::format(
      "format=gbrp16,setparams=range=pc:colorspace=gbr:color_trc={}:color_primaries={},"
      "zscale=t=linear:npl={},format=gbrpf32,zscale=p=bt709,",
      av_color_transfer_name(ordinary ? AVCOL_TRC_BT709 : colour.transfer),
      av_color_primaries_name(wide           ? colour.primaries
                              : assumed_wide ? AVCOL_PRI_BT2020
                                             : AVCOL_PRI_BT709),
      kReferenceWhite);
  if (const double peak = peak_of(colour) / kReferenceWhite; colour.is_hdr() && peak > 1)
    chain += fmt::format("tonemap=mobius:param={}:peak={}:desat=0,", kKnee, peak);
  return chain + "zscale=t=bt709,format=gbrp16";
}

void describe_colour(const Colour& colour, AVStream& stream) {
  if (colour.mastering)
    av::set_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, bytes_of(*colour.mastering));
  if (colour.light_level)
    av::set_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, bytes_of(*colour.light_level));
  if (!colour.profile.empty()) av::set_side_data(stream, AV_PKT_DATA_ICC_PROFILE, colour.profile);
}

std::string x264_colour_parameters(const Colour& colour) {
  // The units of SMPTE ST 2086.
  const auto luminance = [](AVRational value) { return av_rescale_q(1, value, {1, 10'000}); };
  const auto point = [](const AVRational* xy) {
    return fmt::format("({},{})", av_rescale_q(1, xy[0], {1, 50'000}),
                       av_rescale_q(1, xy[1], {1, 50'000}));
  };
  std::string parameters;
  if (const auto& display = colour.mastering;
      display && display->has_primaries != 0 && display->has_luminance != 0) {
    parameters = fmt::format(
        "mastering-display=G{}B{}R{}WP{}L({},{}):", point(display->display_primaries[1]),
        point(display->display_primaries[2]), point(display->display_primaries[0]),
        point(display->white_point), luminance(display->max_luminance),
        luminance(display->min_luminance));
  }
  if (const auto& level = colour.light_level)
    parameters += fmt::format("cll={},{}", level->MaxCLL, level->MaxFALL);
  return parameters;
}

}  // namespace facesr
