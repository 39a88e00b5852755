"""Enlarges a clip's pictures, without its sound, reading and writing them with PyAV.

python enlarge_clip.py clip.mp4 large.mp4
"""

import argparse
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av

import facesr

SCALE = 2
TICK = Fraction(1, 90_000)


def enlarged(frames: Iterable[av.VideoFrame]) -> Iterator[facesr.EnlargedFrame]:
    clip = facesr.ClipUpscaler(facesr.Upscaler(scale=SCALE))
    for frame in frames:
        yield from clip.push(frame.to_ndarray(format="rgb24"), frame.time)
    yield from clip.finish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip")
    parser.add_argument("output", type=Path, help="a new file")
    given = parser.parse_args()
    tracks: set[int] = set()
    with (
        av.open(given.clip) as source,
        given.output.open("xb") as file,
        av.open(file, "w") as target,
    ):
        small = source.streams.video[0]
        large = target.add_stream("h264", rate=small.average_rate, options={"crf": "17"})
        large.width, large.height = SCALE * small.width, SCALE * small.height
        large.codec_context.time_base = TICK
        for result in enlarged(source.decode(small)):
            frame = av.VideoFrame.from_ndarray(result.image, format="rgb24")
            frame.pts, frame.time_base = round(result.seconds / TICK), TICK
            target.mux(large.encode(frame))
            tracks.update(face.track for face in result.faces)
        target.mux(large.encode(None))
    print(f"{len(tracks)} faces were followed")


if __name__ == "__main__":
    main()
