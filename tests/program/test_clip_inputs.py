"""Which files are clips, and which of them are damaged."""

import socket
import struct
from pathlib import Path

import numpy as np
import pytest
from clips import (
    PATTERN,
    SIZE,
    TONE,
    clip_of,
    convert,
    duration_of,
    ffmpeg,
    frames_of,
    join,
    notes_of,
    probe,
    times_of,
)
from PIL import Image
from support import FAST, psnr, records, refusal, run, save, tree

KINDS = {
    "a.ts": "-c:v libx264",
    "b.asf": "-c:v mpeg4",
    "c.mpg": "",
    "d.vob": "",
    "e.flv": "",
    "f.ogv": "-c:v libvpx",
    "g.mjpeg": "",
    "h.hevc": "-x265-params log-level=none",
    "i.y4m": "",
    "j.m2v": "",
    "k.mp4": "-c:v libx264 -f vob",
    "l.dat": "-c:v libx264 -f h264",
    "m": "-f nut",
    "n.cgi": "-f mpjpeg",
}


def test_a_folder_takes_whatever_ffmpeg_reads_whatever_its_name():
    Path("in").mkdir()
    outputs = (f"-t 0.4 -q:v 2 {options} in/{name}" for name, options in KINDS.items())
    ffmpeg(f"{PATTERN} {' '.join(outputs)}")
    save(Image.new("RGB", (8, 8)), "cover.png")
    ffmpeg(f"{TONE} -i cover.png -map 0 -map 1 -t 0.2 in/song.mp3")
    Path("in/notes.txt").write_text("A line of text\n" * 100)
    Path("in/noise.bin").write_bytes(np.random.default_rng(1).bytes(50_000))
    run("upscale", "in", "-m", "nearest", "-s", 1, "-o", "out")
    assert sorted(tree("out")) == [f"{Path(name).stem}.mp4" for name in KINDS]
    truth = frames_of("in/i.y4m", SIZE)
    for result in Path("out").iterdir():
        assert psnr(frames_of(result, SIZE), truth) > 24, result
        assert times_of(result) == pytest.approx(np.arange(10) / 25, abs=0.002), result


def test_a_recorders_export_is_timed_across_its_gaps():
    frame = ffmpeg(f"{PATTERN} -frames:v 1 -f h264 -")
    # Dahua's DAV: a header with the date and a millisecond clock, the codec and rate, and a footer.
    codec = bytes([0x81, 0, 2, 10])
    length = 24 + len(codec) + len(frame) + 8
    with Path("in.dav").open("wb") as file:
        for n in range(20):
            date = 24 << 26 | 1 << 22 | 2 << 17 | (3 if n < 10 else 9) << 12
            file.write(struct.pack("<4sB3xIIIHBx", b"DHAV", 0xFD, n, length, date, n * 100, 4))
            file.write(codec + frame + struct.pack("<4sI", b"dhav", length))
    convert("in.dav", "out.mp4")
    assert times_of("out.mp4") == pytest.approx(np.arange(20) / 10)
    assert duration_of("out.mp4") == 2


PLAYLISTS = {
    "concat": "ffconcat version 1.0\nfile {}\n",
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    "dash": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period><AdaptationSet '
    'contentType="video"><Representation><BaseURL>{}</BaseURL></Representation></AdaptationSet>'
    "</Period></MPD>",
}


@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_opens_neither_files_nor_addresses(kind):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/secret.ts"
        for target in (clip_of("secret.ts"), address):
            Path("list.mp4").write_text(PLAYLISTS[kind].format(target))
            assert "it is a playlist" in refusal("upscale", "list.mp4", *FAST)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_no_pattern():
    ffmpeg(f"{PATTERN} -t 0.2 frame%d.mjpeg")
    ffmpeg(f"{PATTERN} -t 0.4 frame1.mjpeg")
    assert convert("frame%d.mjpeg", "out.mp4")["frames"] == 5


def test_what_is_no_clip_is_refused_with_its_cause():
    ffmpeg(f"{TONE} -t 0.2 sound.mp4")
    assert "holds no video" in refusal("upscale", "sound.mp4", *FAST)
    whole = Path(clip_of("whole.mp4")).read_bytes()
    Path("cut.mp4").write_bytes(whole[: whole.index(b"moov") - 4])
    assert "moov atom not found" in refusal("upscale", "cut.mp4", *FAST)
    Path("odd.mp4").write_bytes(whole[:32] + whole[32:].replace(b"avc1", b"zzz9"))
    assert "cannot decode its video (zzz9)" in refusal("upscale", "odd.mp4", *FAST)


@pytest.mark.parametrize("container", ["gif", "mkv", "avi", "mov", "flv", "asf"])
def test_a_clip_that_is_cut_short_fails_every_time(container):
    ffmpeg(f"{PATTERN} -t 2 -g 5 -movflags faststart whole.{container}")
    convert(f"whole.{container}", "whole-out.mkv")
    assert convert(f"whole.{container}", "whole-out.mkv")["status"] == "skipped"
    data = Path(f"whole.{container}").read_bytes()
    between_frames = int(probe(f"whole.{container}", "packet=pos")["packets"][25]["pos"])
    # FFmpeg gives no sign of an ASF file that ends with a whole packet.
    for length in [between_frames + 40] + [between_frames] * (container != "asf"):
        Path(f"{length}.{container}").write_bytes(data[:length])
        for _ in range(2):
            record = convert(f"{length}.{container}", f"out-{length}.mkv", code=1)
            assert "breaks near frame" in record["error"]
        assert 15 < len(times_of(f"out-{length}.mkv")) < 30


@pytest.mark.parametrize("container", ["avi", "flv", "asf"])
@pytest.mark.parametrize(("video", "sound"), [(2, 0.5), (0.4, 3)])
def test_streams_of_different_lengths_are_no_damage(container, video, sound):
    ffmpeg(f"{PATTERN}:d={video} {TONE}:d={sound} -c:v libx264 -ar 44100 in.{container}")
    assert convert(f"in.{container}", "out.mkv")["frames"] == video * 25
    assert times_of("out.mkv", "a")[-1] == pytest.approx(sound, abs=0.1)


def test_a_stream_that_begins_between_key_frames_is_no_damage():
    ffmpeg(f"{PATTERN} -t 2 -g 25 -sc_threshold 0 -c:v libx264 whole.ts")
    start = int(probe("whole.ts", "packet=pos")["packets"][10]["pos"])
    Path("in.ts").write_bytes(Path("whole.ts").read_bytes()[start:])
    record = convert("in.ts", "out.mp4")
    assert "begins between key frames" in notes_of(record)
    assert times_of("out.mp4") == pytest.approx(np.arange(25) / 25)


def test_frames_that_change_size_lose_neither_pixels_nor_shape():
    ffmpeg("-f lavfi -i color=white:s=32x24 -t 0.2 small.h264")
    ffmpeg("-f lavfi -i testsrc2=s=64x96 -t 0.2 tall.h264")
    record = convert(join("in.h264", "small.h264", "tall.h264"), "out.mkv", "--lossless")
    assert "change size" in notes_of(record)
    frames = frames_of("out.mkv", (64, 96))
    assert psnr(frames[5:], frames_of("tall.h264", (64, 96))) > 45
    assert (frames[:5, 24:72] > 250).all()
    assert frames[:5, :24].max() == frames[:5, 72:].max() == 0
    assert records("detect", "in.h264")[0]["frames"] == 10

    # A crop would point somewhere else once the frames were fitted.
    error = convert("in.h264", "part.mkv", "--crop", "0,0,16,16", code=1)["error"]
    assert "from 32x24 to 64x96 at frame 5" in error
    assert error.endswith("--end 0.200 or --start 0.200")
    for option in ("--end", "--start"):
        part = convert("in.h264", f"part{option}.mkv", "--crop", "0,0,16,16", option, "0.200")
        assert part["frames"] == 5
