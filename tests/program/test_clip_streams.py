"""Sound, subtitles, chapters, timecode and location."""

import struct
from pathlib import Path

import numpy as np
import pytest
from clips import (
    PATTERN,
    TONE,
    codecs_of,
    convert,
    duration_of,
    ffmpeg,
    notes_of,
    probe,
    sound_of,
)


def subtitles(name, *lines):
    cues = (f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},900\n{line}\n" for n, line in enumerate(lines))
    Path(name).write_text("\n".join(cues))
    return f"-i {name}"


@pytest.mark.parametrize(
    ("codec", "target", "expected"),
    [
        ("pcm_alaw -ar 8000", "mp4", "aac"),
        ("pcm_alaw -ar 8000", "mov", "pcm_alaw"),
        ("flac", "mp4", "aac"),
        ("flac", "mkv", "flac"),
        ("libopus", "mov", "aac"),
        ("ac3 -ac 6", "webm", "opus"),
        ("pcm_s24le -ar 192000 -ac 3", "mp4", "aac"),
        ("pcm_s16le", "ts", "aac"),
        ("alac", "avi", "pcm_s16le"),
    ],
)
def test_sound_is_copied_where_it_fits_and_otherwise_encoded_again(codec, target, expected):
    ffmpeg(f"{PATTERN} {TONE} -t 1 -c:a {codec} in.mkv")
    record = convert("in.mkv", f"out.{target}")
    assert codecs_of(f"out.{target}", "a") == [expected]
    assert ("encoded again" in notes_of(record)) == (not codec.startswith(expected))
    assert duration_of(f"out.{target}") == pytest.approx(1, abs=0.05)
    before, after = (sound_of(name)[2000:6000] for name in ("in.mkv", f"out.{target}"))
    assert np.abs(np.fft.rfft(after)).argmax() == 440 / 2
    assert after.std() == pytest.approx(before.std(), rel=0.1)


def test_lossless_sound_stays_lossless():
    ffmpeg(f"{PATTERN} {TONE} -t 0.4 -c:a flac in.mkv")
    convert("in.mkv", "out.mp4", "--lossless")
    assert ffmpeg("-i out.mp4 -f s16le -") == ffmpeg("-i in.mkv -f s16le -")


def test_a_damaged_packet_of_sound_does_not_cost_the_result():
    ffmpeg(f"{PATTERN} {TONE} -t 1 -c:a aac whole.ts")
    header = b"\xff\xf1\x4c\x40"
    Path("in.ts").write_bytes(Path("whole.ts").read_bytes().replace(header, bytes(4), 1))
    assert "1 of its packets had to be left out" in notes_of(convert("in.ts", "out.mp4"))
    assert sound_of("out.mp4")[2000:6000].std() > 0.05


def test_streams_that_are_left_out_are_named():
    ffmpeg(f"{PATTERN} {TONE} -t 0.4 -map 0 -map 1 -map 1 -map 0 -c:a:1 pcm_alaw in.mov")
    Path("in.mov").write_bytes(Path("in.mov").read_bytes().replace(b"alaw", b"zzz9"))
    notes = notes_of(convert("in.mov", "out.mp4"))
    assert codecs_of("out.mp4", "a") == ["aac"]
    assert "audio stream 2 (zzz9) was left out" in notes
    assert "video stream 3 (h264) was left out" in notes
    assert "audio stream 1 (aac) was left out" in notes_of(convert("in.mov", "out.gif"))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("-c:s mov_text in.mp4", "mp4"),
        ("-c:s mov_text in.mp4", "mkv"),
        ("-c:s srt in.mkv", "webm"),
        ("-c:s ass in.mkv", "mp4"),
    ],
)
def test_subtitles_are_kept_unless_they_give_a_location(source, target):
    speech = subtitles("speech.srt", "Grüezi", "Goodbye")
    flight = subtitles("flight.srt", "No signal", "ISO 100, GPS (8.5417, 47.3769, 19)")
    ffmpeg(f"{PATTERN}:d=2 {speech} {flight} -map 0 -map 1 -map 2 {source}")
    name = source.split()[-1]
    notes = notes_of(convert(name, f"out.{target}"))
    assert "stream 2" in notes
    assert "gives a location" in notes
    assert b"47.3769" not in Path(f"out.{target}").read_bytes()
    kept = ffmpeg(f"-i out.{target} -f srt -").decode()
    assert "Grüezi" in kept
    assert "00:00:01,000 --> 00:00:01,900" in kept
    convert(name, f"all.{target}", "--keep-metadata")
    assert b"47.3769" in ffmpeg(f"-i all.{target} -map 0:s:1 -f srt -")


@pytest.mark.parametrize("target", ["mp4", "mkv"])
@pytest.mark.parametrize(
    "tag",
    [
        "-metadata location",
        "-metadata com.apple.quicktime.location.ISO6709",
        "-metadata title",
        "-metadata:s:v location",
        "-metadata:s:a location",
    ],
)
def test_a_location_in_any_tag_is_left_out_unless_asked_for(tag, target):
    ffmpeg(f"{PATTERN} {TONE} -t 0.2 -metadata artist=Ann {tag}=+47.3769+008.5417/ in.mkv")
    assert "location in its tags" in notes_of(convert("in.mkv", f"out.{target}"))
    convert("in.mkv", f"all.{target}", "--keep-metadata")
    out, kept = (str(probe(f"{n}.{target}", "format_tags:stream_tags", "")) for n in ("out", "all"))
    assert "Ann" in out
    assert "47.37" not in out
    assert "47.37" in kept
    assert convert("in.mkv", f"all.{target}", "--keep-metadata")["status"] == "skipped"


def test_subtitles_that_are_pictures_are_kept_only_when_asked_for():
    # Blu-ray's kind, as camcorders write it: an empty composition, and the end of the set.
    composition = struct.pack(">HHBHBBBB", 64, 48, 0x10, 0, 0x80, 0, 0, 0)
    segments = [(0x16, composition), (0x80, b"")]
    Path("in.sup").write_bytes(
        b"".join(struct.pack(">2s8xBH", b"PG", kind, len(body)) + body for kind, body in segments)
    )
    ffmpeg(f"{PATTERN}:d=0.2 -f sup -i in.sup -c:s copy in.mkv")
    assert "might show a location" in notes_of(convert("in.mkv", "out.mkv"))
    convert("in.mkv", "all.mkv", "--keep-metadata")
    assert (codecs_of("out.mkv", "s"), codecs_of("all.mkv", "s")) == ([], ["hdmv_pgs_subtitle"])


def chapters_of(name):
    found = probe(name, "chapter=start_time,end_time:chapter_tags=title")["chapters"]
    return [(float(c["start_time"]), float(c["end_time"]), c["tags"]["title"]) for c in found]


@pytest.mark.parametrize("target", ["mp4", "mov", "mkv"])
def test_chapters_and_timecode_are_kept_and_follow_a_range(target):
    chapter = "[CHAPTER]\nTIMEBASE=1/1\nSTART={}\nEND={}\ntitle={}\n".format
    Path("marks").write_text(";FFMETADATA1\n" + chapter(0, 1, "One") + chapter(1, 2, "Two"))
    ffmpeg(f"{PATTERN}:d=2 {TONE}:d=2 -i marks -timecode 10:20:30:00 in.mov")
    assert notes_of(convert("in.mov", f"all.{target}")) == ""
    assert chapters_of(f"all.{target}") == [(0, 1, "One"), (1, 2, "Two")]
    assert "10:20:30:00" in str(probe(f"all.{target}", "format_tags:stream_tags"))
    convert("in.mov", f"part.{target}", "--start", 0.6, "--end", 1.4)
    assert chapters_of(f"part.{target}") == [(0, 0.4, "One"), (0.4, 0.8, "Two")]
    assert "10:20:30:15" in str(probe(f"part.{target}", "format_tags:stream_tags"))
    assert "no place for its chapters, timecode" in notes_of(convert("in.mov", "out.gif"))
