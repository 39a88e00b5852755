"""Start times, clock jumps, edit lists, durations and ranges."""

from pathlib import Path

import numpy as np
import pytest
from clips import (
    PATTERN,
    SIZE,
    convert,
    duration_of,
    ffmpeg,
    frames_of,
    join,
    probe,
    sound_of,
    times_of,
    turned,
)
from PIL import Image
from support import records

# It goes white, and beeps, for the last fifth of every second.
CLAPPER = (
    "-f lavfi -i color=s=64x48,geq='16+219*gte(mod(N,25),20)':128:128 "
    "-f lavfi -i aevalsrc='sin(3000*t)*gte(mod(t,1),0.8)':s=48000"
)


def assert_in_step(name, claps, within=0.011):
    def onsets(on, times):
        return np.asarray(times)[1:][on[1:] & ~on[:-1]]

    flashes = onsets(frames_of(name, SIZE).mean((1, 2, 3)) > 128, times_of(name))
    sound = sound_of(name)
    loud = np.abs(sound[: len(sound) // 40 * 40]).reshape(-1, 40).max(1) > 0.3
    assert len(flashes) == claps
    assert onsets(loud, np.arange(len(loud)) / 200) == pytest.approx(flashes, abs=within)


@pytest.mark.parametrize(
    ("offsets", "sound"),
    [
        ((0, 0), "-an"),
        ((0, 0), "-c:a aac"),
        ((36000, 5, 500), "-c:a aac"),
        ((95441, 5000), "-c:a aac"),  # The clock's 33 bits wrap round.
        ((0, 0), "-c:a aac -mpegts_flags latm"),  # MP4 needs this encoded again.
    ],
)
def test_joined_recordings_run_on_from_zero(offsets, sound):
    for number, offset in enumerate(offsets):
        ffmpeg(f"{CLAPPER} -t 2 -c:v libx264 {sound} -output_ts_offset {offset} {number}.ts")
    convert(join("in.mts", *(f"{n}.ts" for n in range(len(offsets)))), "out.mp4")
    times = times_of("out.mp4")
    assert times[0] < 0.03
    assert np.diff(times) == pytest.approx([0.04] * (50 * len(offsets) - 1), abs=0.001)
    assert duration_of("out.mp4") == pytest.approx(2 * len(offsets), abs=0.06)
    if sound != "-an":
        assert_in_step("out.mp4", 2 * len(offsets), within=0.04 if "latm" in sound else 0.011)


@pytest.mark.parametrize("container", ["mkv", "mp4", "flv"])
def test_a_late_start_goes_but_a_pause_stays(container):
    pause = "-vf setpts=PTS+gte(N\\,5)*60/TB -vsync vfr -c:v libx264 -bf 0"
    ffmpeg(f"{PATTERN} -frames:v 10 {pause} -output_ts_offset 3600 in.{container}")
    convert(f"in.{container}", "out.mkv")
    # FFmpeg 7's edit list trims the last frame.
    shown = range(len(times_of(f"in.{container}")))
    assert times_of("out.mkv") == pytest.approx([n / 25 + 60 * (n >= 5) for n in shown])


@pytest.mark.parametrize("container", ["mkv", "mp4", "webm", "avi"])
def test_what_an_edit_list_trims_stays_trimmed(container):
    ffmpeg(f"{CLAPPER} -t 2 -sc_threshold 0 whole.mp4")
    ffmpeg("-ss 0.6 -i whole.mp4 -c copy in.mp4")
    assert convert("in.mp4", f"out.{container}")["frames"] == 35
    assert duration_of(f"out.{container}") == pytest.approx(1.4, abs=0.03)
    assert len(sound_of(f"out.{container}")) / 8000 == pytest.approx(1.4, abs=0.03)
    # AVI has no timestamps for sound, which must then start with a whole packet.
    assert_in_step(f"out.{container}", 2, within=0.024 if container == "avi" else 0.011)


def gif_delays(name):
    with Image.open(name) as gif:
        return [gif.seek(n) or gif.info["duration"] for n in range(gif.n_frames)]


@pytest.mark.parametrize("rate", [24, 60, 120])
def test_a_gif_lasts_as_long_as_its_source(rate):
    ffmpeg(f"{PATTERN}:r={rate} -t 0.5 in.mp4")
    convert("in.mp4", "out.gif")
    assert sum(gif_delays("out.gif")) == pytest.approx(500, abs=10)
    assert min(gif_delays("out.gif")) >= 20


def test_a_closing_pause_is_kept():
    ffmpeg(f"{PATTERN} -t 0.2 -final_delay 300 in.gif")
    convert("in.gif", "out.gif")
    assert gif_delays("out.gif") == [40, 40, 40, 40, 3000]
    for name in ("out.mp4", "out.mkv", "out.avi"):
        convert("in.gif", name)
        assert duration_of(name) == pytest.approx(3.16)
        convert(name, f"again-{name}")
    convert("in.gif", "part.mp4", "--start", 1, "--end", 2)
    assert (times_of("part.mp4"), duration_of("part.mp4")) == ([0], 1)


def test_deinterlacing_keeps_the_duration_and_works_on_unflagged_frames():
    moving = "color=s=64x48:r=50,geq='255*gt(X,3*N)':128:128,tinterlace=interleave_top"
    ffmpeg(f"-f lavfi -i {moving},setfield=prog -frames:v 10 -crf 1 in.mp4")
    convert("in.mp4", "combed.mp4")
    convert("in.mp4", "clean.mp4", "--deinterlace")
    combed, clean = (
        np.abs(np.diff(frames_of(name, SIZE).astype(int), axis=1)).mean()
        for name in ("combed.mp4", "clean.mp4")
    )
    assert clean < combed / 10
    assert (times_of("clean.mp4"), duration_of("clean.mp4")) == (times_of("in.mp4"), 0.4)


OPEN_H264 = "-c:v libx264 -x264-params open-gop=1:b-adapt=0"
UNEVEN = "-vf select='lt(mod(n,7),5)' -vsync vfr"
RANGED = {
    "plain.mp4": "",
    "open.mp4": OPEN_H264,
    "uneven.mp4": UNEVEN,
    "uneven.mkv": UNEVEN,
    "open.ts": OPEN_H264,
    "frames.avi": "-c:v libx264",
    "xvid.avi": "-c:v mpeg4 -bf 2",
    "dvd.vob": "-bf 2",
    "recorder.mpg": "-c:v libx264",
    "open.h264": OPEN_H264,
    "open.hevc": "-x265-params log-level=none:keyint=15",
    "raw.mjpeg": "",
}


@pytest.mark.parametrize("name", RANGED)
def test_a_range_has_the_sources_frames_times_and_numbers(name):
    ffmpeg(f"{PATTERN} -t 7 -g 15 {RANGED[name]} {name}")
    convert(name, "all.mkv", "--lossless")
    convert(name, "part.mkv", "--lossless", "--start", 5.5, "--end", "0:06")
    times = np.array(times_of("all.mkv"))
    (numbers,) = np.nonzero((times >= 5.5) & (times < 6))
    assert np.array_equal(frames_of("part.mkv", SIZE), frames_of("all.mkv", SIZE)[numbers])
    assert times_of("part.mkv") == pytest.approx(times[numbers] - times[numbers[0]])

    fuse = ["fuse", name, "--box", "8,8,16,16", "--no-prior", "--length", 4]
    (at_start,) = records(*fuse, "--start", 5.5, "-o", "start.png")
    (at_frame,) = records(*fuse, "--frame", numbers[2], "-o", "frame.png")
    assert at_start["faces"][0]["frame"] == numbers[0]
    used = at_frame["faces"][0]["fused_frames"]
    assert [frame["frame"] for frame in used] == list(numbers[:4])
    assert [frame["seconds"] for frame in used] == pytest.approx(times[numbers[:4]])


def test_a_range_counts_time_and_frames_across_clock_jumps():
    ffmpeg(f"{CLAPPER} -t 3 -g 10 -c:v libx264 part.ts")
    join("in.ts", *["part.ts"] * 4)
    assert convert("in.ts", "out.mp4", "--start", 8.5, "--end", 10.5)["frames"] == 50
    assert_in_step("out.mp4", 2)
    (record,) = records("fuse", "in.ts", "--start", 10, "--box", "0,0,8,8", "-o", "face.png")
    assert record["faces"][0]["frame"] == 250


@pytest.mark.parametrize(
    ("source", "codec", "target"),
    [
        ("mp4", "aac", "mp4"),
        ("mp4", "aac", "mkv"),
        ("mkv", "flac", "mp4"),
        ("avi", "pcm_s16le", "mov"),
        ("mov", "pcm_s16le", "webm"),
    ],
)
def test_a_range_keeps_its_sound_in_step(source, codec, target):
    ffmpeg(f"{CLAPPER} -t 9 -g 20 -c:v libx264 -c:a {codec} in.{source}")
    convert(f"in.{source}", f"out.{target}", "--start", 6.3, "--end", 8.3)
    assert_in_step(f"out.{target}", 2)
    assert duration_of(f"out.{target}") == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_frames_well_before_a_range_are_not_decoded(container):
    ffmpeg(f"{PATTERN} -t 8 -g 25 in.{container}")
    data = bytearray(Path(f"in.{container}").read_bytes())
    packet = probe(f"in.{container}", "packet=pos,size")["packets"][50]
    start, size = int(packet["pos"]), int(packet["size"])
    data[start + 30 : start + size - 10] = b"\xff" * (size - 40)
    Path(f"in.{container}").write_bytes(data)
    convert(f"in.{container}", "all.mp4", code=1)
    assert convert(f"in.{container}", "part.mp4", "--start", 7)["frames"] == 25


def test_a_range_that_misses_is_refused_with_what_there_is():
    ffmpeg(f"{PATTERN} -t 1 in.mp4")
    assert "ends at 1.000 s" in convert("in.mp4", "out.mp4", "--start", 1, code=1)["error"]
    (record,) = records("fuse", "in.mp4", "--start", 0.4, "--frame", 3, "-o", "faces", code=1)
    assert "before --start, which is at frame 10" in record["error"]


def test_a_crop_is_in_the_upright_frame():
    ffmpeg(f"{PATTERN} -t 0.2 in.mp4")
    turned("in.mp4", 90)
    convert("in.mp4", "all.mkv", "--lossless")
    convert("in.mp4", "part.mkv", "--lossless", "--crop", "5,33,21,30")
    whole = frames_of("all.mkv", SIZE[::-1])
    assert np.array_equal(frames_of("part.mkv", (21, 30)), whole[:, 33:63, 5:26])
    error = convert("in.mp4", "out.mkv", "--crop", "40,0,20,20", code=1)["error"]
    assert "outside the 48x64 frame" in error
