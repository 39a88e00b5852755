"""Makes clips, and looks into them, with FFmpeg's own programs."""

import json
import struct
import subprocess
from pathlib import Path

import numpy as np
from support import TINY, records

SIZE = (64, 48)
# Every frame differs from every other.
PATTERN = "-f lavfi -i testsrc2=s=64x48"
TONE = "-f lavfi -i sine=r=48000"


def ffmpeg(words, *more):
    return subprocess.check_output(["ffmpeg", "-v", "error", *words.split(), *map(str, more)])


def clip_of(name, options="", still=TINY, frames=10):
    ffmpeg("-loop 1 -i", still, *f"-frames:v {frames} -pix_fmt yuv420p {options} {name}".split())
    return name


def frames_of(name, size):
    exact = "-vsync passthrough -sws_flags accurate_rnd+full_chroma_int"
    raw = ffmpeg(f"-i {name} {exact} -pix_fmt rgb24 -f rawvideo -")
    return np.frombuffer(raw, "uint8").reshape(-1, size[1], size[0], 3)


def probe(name, entries, stream="v"):
    words = ["ffprobe", "-v", "error", "-select_streams", stream, "-show_entries", entries]
    return json.loads(subprocess.check_output([*words, "-of", "json", name]))


def times_of(name, stream="v"):
    packets = probe(name, "packet=pts_time,dts_time,flags", stream)["packets"]
    if stream == "v":
        packets = [packet for packet in packets if "D" not in packet["flags"]]
    return sorted(float(packet.get("pts_time") or packet["dts_time"]) for packet in packets)


def duration_of(name):
    return float(probe(name, "format=duration")["format"]["duration"])


def codecs_of(name, stream):
    return [found["codec_name"] for found in probe(name, "stream=codec_name", stream)["streams"]]


def sound_of(name):
    """In mono at 8 kHz, from time 0."""
    raw = ffmpeg(f"-copyts -i {name} -af aresample=8000:async=1:first_pts=0 -ac 1 -f f32le -")
    return np.frombuffer(raw, "float32")


def turned(name, degrees):
    """Sets an MP4 file's display matrix, for which FFmpeg's versions have no option in common."""
    data = bytearray(Path(name).read_bytes())
    cos, sin = (round(65536 * f(np.radians(degrees))) for f in (np.cos, np.sin))
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, cos, sin, 0, -sin, cos)
    Path(name).write_bytes(data)
    return name


def join(name, *parts):
    Path(name).write_bytes(b"".join(Path(part).read_bytes() for part in parts))
    return name


def convert(source, target, *options, code=0):
    """Passes a clip through at its own size, and returns the record."""
    words = ["upscale", source, "-m", "nearest", "-s", 1, "-o", target, *options]
    (record,) = records(*words, code=code)
    return record


def notes_of(record):
    return "\n".join(record.get("notes", []))
