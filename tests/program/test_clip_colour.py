"""A result shows what its clip showed: the right way up, and in its colours."""

import struct
from fractions import Fraction

import numpy as np
import pytest
from clips import PATTERN, SIZE, clip_of, convert, ffmpeg, frames_of, notes_of, probe
from support import ASTRONAUT, pixels, psnr, records

MASTERING = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1)"


def test_a_turn_that_the_stream_itself_states_is_applied_to_every_frame():
    ffmpeg(f"{PATTERN} -t 4 -g 10 flat.mp4")
    ffmpeg("-i flat.mp4 -c copy -bsf:v h264_metadata=display_orientation=insert:rotate=90 in.mp4")
    upright = np.rot90(frames_of("flat.mp4", SIZE), axes=(1, 2))
    convert("in.mp4", "all.mkv", "--lossless")
    assert psnr(frames_of("all.mkv", SIZE[::-1]), upright) > 30
    convert("in.mp4", "part.mkv", "--lossless", "--start", 3.6)
    assert psnr(frames_of("part.mkv", SIZE[::-1]), upright[90:]) > 30


@pytest.mark.parametrize("target", ["mp4", "mkv", "webm"])
def test_hdr_keeps_its_tags_and_mastering_data(target):
    colours = "color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc"
    tags = f"-vf format=yuv420p10le,setparams={colours}"
    x265 = f"log-level=none:master-display={MASTERING}:max-cll=1000,400"
    ffmpeg(f"{PATTERN} -t 0.2 {tags} -c:v libx265 -x265-params {x265} in.mp4")
    convert("in.mp4", f"out.{target}")
    entries = "stream=pix_fmt,color_space,color_transfer,color_primaries:stream_side_data"
    (stream,) = probe(f"out.{target}", entries)["streams"]
    assert (stream["pix_fmt"], stream["color_space"]) == ("yuv420p10le", "bt2020nc")
    assert (stream["color_transfer"], stream["color_primaries"]) == ("smpte2084", "bt2020")
    data = {key: value for side in stream["side_data_list"] for key, value in side.items()}
    assert (data["max_content"], data["max_average"]) == (1000, 400)
    for key, value in {"max_luminance": 1000, "red_x": 0.68, "green_y": 0.69}.items():
        assert float(Fraction(data[key])) == pytest.approx(value)
    if target != "webm":
        # The SEI messages, which outlast a change of container: type, length and values.
        raw = ffmpeg(f"-i out.{target} -c copy -f h264 -")
        assert struct.pack(">BB4H", 137, 24, 13250, 34500, 7500, 3000) in raw
        assert struct.pack(">BB2H", 144, 4, 1000, 400) in raw


@pytest.mark.parametrize(
    ("transfer", "primaries"),
    [
        ("arib-std-b67", "bt2020"),
        ("smpte2084", "bt2020"),
        ("bt709", "bt2020"),
        ("bt709", "smpte432"),
    ],
)
def test_stills_and_gifs_have_the_colours_of_the_standard_clip(transfer, primaries):
    face = "scale=64:48,format=gbrp16le,setparams=color_primaries=bt709:color_trc=bt709"
    wide = f"zscale=t={transfer}:p={primaries}:m=bt2020nc:r=tv:npl=203,format=yuv444p10le"
    tags = f"-color_trc {transfer} -color_primaries {primaries} -colorspace bt2020nc"
    clip_of("plain.mkv", f"-vf {face} -c:v ffv1 -pix_fmt bgr0", ASTRONAUT, 3)
    clip_of("wide.mkv", f"-vf {face},{wide} -c:v ffv1 -pix_fmt yuv444p10le {tags}", ASTRONAUT, 3)
    for name in ("plain", "wide"):
        fuse = ["fuse", f"{name}.mkv", "--box", "0,0,64,48", "--no-prior", "-o", f"{name}.bmp"]
        (record,) = records(*fuse)
    assert ("converted to SDR" in notes_of(record)) == (transfer != "bt709")
    assert psnr(pixels("wide.bmp"), pixels("plain.bmp")) > 40
    convert("wide.mkv", "out.gif")
    assert psnr(frames_of("out.gif", SIZE), frames_of("plain.mkv", SIZE)) > 30
