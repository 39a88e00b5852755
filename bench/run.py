"""Times every method and command through C++, the command line and Python, beside any peers.

Prints Markdown tables, in milliseconds unless they say otherwise. With every method it takes hours:
name the tables and methods that you want.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import peers
from inputs import Inputs
from numpy.typing import NDArray
from page import on_page
from PIL import Image
from timing import best_run, in_cpp, in_program, in_python

import facesr

BUNDLED = [
    "net",
    "net-fast",
    "natural",
    "cascade",
    "patch-pairs",
    "adaboost",
    "scsr",
    "zeyde",
    "anr",
]
INTERPOLATORS = ["nearest", "bicubic", "spline", "lanczos"]
# Each paper's own frame, and how many faces it trains on.
PAPERS = {
    "patch-pairs": ((96, 128), 600),
    "baker": ((96, 128), 600),
    **dict.fromkeys(["adaboost", "scsr", "zeyde", "anr"], ((64, 64), 450)),
    **dict.fromkeys(["ne", "lcr", "cascade"], ((100, 120), 360)),
}
Rows = Iterator[list[object]]


def load(path: Path) -> list[NDArray[Any]]:
    files = sorted(path.iterdir(), key=lambda file: int(file.stem)) if path.is_dir() else [path]
    return [np.asarray(Image.open(file)) for file in files]


class Tables:
    """Each public method yields a heading and then the rows of one table."""

    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.a = arguments
        self.inputs = Inputs(scratch)
        self.out = scratch / "out"
        methods = [m for m in arguments.methods if m in BUNDLED + INTERPOLATORS]
        self.cells = list(product(methods, arguments.threads))

    def _upscale(
        self, workload: str, source: Path, long: bool = False, peered: bool = True
    ) -> Rows:
        yield ["Method", "Threads", "C++", "Python", "Command line", "Its core time", "Its MB"]
        images = load(source)
        aligned = workload != "photo"
        for method, threads in self.cells:
            upscaler = facesr.Upscaler(method, threads=threads)
            work: Callable[[], object] = partial(upscaler, images[0], aligned, list_faces=False)
            if workload == "crops":
                work = partial(upscaler.batch, images, aligned)
            words = ["upscale", source, "-m", method, "--threads", threads]
            yield [
                *[method, threads, in_cpp(workload, source, method, threads, 1 + long)],
                in_python(work, long),
                *in_program(*words, *["--aligned"] * aligned, output=self.out, long=long),
            ]
        for peer, threads in product(self.a.peer if peered else [], self.a.threads):
            yield [
                peer.stem,
                threads,
                "",
                in_python(peers.upscaler(peer, images[0], threads), long),
            ]

    def face(self) -> Rows:
        """One aligned 24x32 colour face"""
        return self._upscale("face", self.inputs.face((24, 32)))

    def crops(self) -> Rows:
        """A batch of aligned 24x32 colour crops"""
        return self._upscale("crops", self.inputs.faces(self.a.crops, (24, 32)), True, False)

    def small(self) -> Rows:
        """A 160x120 photo with two faces"""
        return self._upscale("photo", self.inputs.photo(160, 120, 2))

    def vga(self) -> Rows:
        """A 640x480 photo with nine faces"""
        return self._upscale("photo", self.inputs.photo(640, 480, 9))

    def megapixel(self) -> Rows:
        """A 1-megapixel photo with 16 faces"""
        return self._upscale("photo", self.inputs.photo(1224, 816, 16), True)

    def scan(self) -> Rows:
        """A 24-megapixel photo with 64 faces"""
        return self._upscale("photo", self.inputs.photo(6000, 4000, 64), True, False)

    def scales(self) -> Rows:
        """A 3-megapixel photo with 16 faces, at each scale"""
        yield ["Method", "Threads", "Scale", "Python", "Command line", "Its MB"]
        photo = self.inputs.photo(2124, 1416, 16)
        for (method, threads), scale in product(self.cells, (1, 2, 4)):
            work = partial(facesr.Upscaler(method, scale=scale, threads=threads), load(photo)[0])
            words = ["upscale", photo, "-m", method, "-s", scale, "--threads", threads]
            cost = in_program(*words, output=self.out, long=True)
            yield [method, threads, scale, in_python(work, True), cost.milliseconds, cost.megabytes]

    def page(self) -> Rows:
        """From a drop on the page until it shows, at the scale that the page picks"""
        yield ["Photo", "Threads", "Scale", "Library", "First face", "Whole picture"]
        photos = [(160, 120, 2), (1224, 816, 16), (4240, 2832, 16)]
        for (width, height, faces), threads in product(photos, self.a.threads):
            photo = self.inputs.photo(width, height, faces)
            scale, *times = on_page(photo, threads)
            work = partial(facesr.Upscaler(scale=scale, threads=threads), load(photo)[0])
            yield [f"{width}x{height}", threads, scale, in_python(work), *map(float, times)]

    def scaling(self) -> Rows:
        """The command line on ever larger photos with 64 faces, on all cores"""
        yield ["Megapixels", "Job", "Seconds", "Peak MB", "300 MB + 1.5 x pixels"]
        for megapixels in (1, 10, 24, 100):
            height = round((megapixels * 1e6 / 1.5) ** 0.5)
            photo = self.inputs.photo(round(1.5 * height), height, 64)
            cost = in_program("upscale", photo, "--faces", self.out, "--overwrite", long=True)
            yield [
                megapixels,
                "--faces",
                cost.milliseconds / 1000,
                cost.megabytes,
                300 + 4.5 * megapixels,
            ]
            for method in dict(self.cells):
                cost = in_program("upscale", photo, "-m", method, output=self.out, long=True)
                bound = 300 + 4.5 * 17 * megapixels
                yield [megapixels, method, cost.milliseconds / 1000, cost.megabytes, bound]

    def clip(self) -> Rows:
        """A 352x288 clip with four faces through the command line, encoding included"""
        yield ["Clip", "Method", "Threads", "Frames a second", "Peak MB"]
        clips = {"Swaying": self.inputs.clip(4), "Fixed, one walker": self.inputs.walker()}
        for (name, clip), (method, threads) in product(clips.items(), self.cells):
            words = ["upscale", clip, "-m", method, "--threads", threads]
            cost = in_program(*words, output=self.out, long=True)
            yield [name, method, threads, 100_000 / cost.milliseconds, cost.megabytes]

    def clip_memory(self) -> Rows:
        """Peak memory against the length of a 96x80 clip with one face"""
        yield ["Method", "Seconds of video", "Peak MB"]
        for method, seconds in product(dict(self.cells), (10, 600)):
            clip = self.inputs.clip(seconds, (96, 80), 1)
            cost = in_program("upscale", clip, "-m", method, output=self.out, long=True)
            yield [method, seconds, cost.megabytes]

    def commands(self) -> Rows:
        """The other commands: on the 1-megapixel photo, or fusing 15 frames of 32x32"""
        yield ["Command", "Threads", "C++", "Python", "Command line"]
        photo, stills = self.inputs.photo(1224, 816, 16), self.inputs.faces(15, (32, 32), wander=4)
        image, frames = load(photo)[0], load(stills)
        fuse = ["fuse", stills, "--frame", 7, "--box", "0,0,32,32"]
        for n in self.a.threads:
            jobs: list[tuple[str, str, Callable[[], object], list[Any]]] = [
                ("detect", "", partial(facesr.detect, image, threads=n), ["detect", photo]),
                (
                    "degrade",
                    "",
                    partial(facesr.degrade, image, "camera"),
                    ["degrade", photo, "--degrade", "camera"],
                ),
                ("score", "", partial(facesr.score, image, image), ["score", photo, photo]),
                ("fuse", "prior", partial(facesr.Fuser(True, n), frames), fuse),
                (
                    "fuse",
                    "no-prior",
                    partial(facesr.Fuser(False, n), frames),
                    [*fuse, "--no-prior"],
                ),
            ]
            for name, variant, work, words in jobs:
                output = self.out if name in ("degrade", "fuse") else None
                yield [
                    *[f"{name} {variant}", n, in_cpp(name, words[1], variant, n), in_python(work)],
                    in_program(*words, "--threads", n, output=output).milliseconds,
                ]

    def builds(self) -> Rows:
        """The command line on all cores, beside that of another build"""
        yield ["Job", "This build", "The other", "Ratio"]
        scan, clip = self.inputs.photo(6000, 4000, 64), self.inputs.clip(4)
        crops = self.inputs.faces(self.a.crops, (24, 32))
        upscale = partial(in_program, "upscale", long=True)
        into_file = partial(upscale, output=self.out)
        jobs = {
            "160x120 photo": partial(into_file, self.inputs.photo(160, 120, 2), long=False),
            "24 megapixels, `--faces`": partial(upscale, scan, "--faces", self.out, "--overwrite"),
            "24 megapixels, `-s 2`": partial(into_file, scan, "-s", 2),
            "Crops, `net-fast`": partial(into_file, crops, "--aligned", "-m", "net-fast"),
            "352x288 clip": partial(into_file, clip),
            "The same, `net-fast`": partial(into_file, clip, "-m", "net-fast"),
        }
        for name, time in jobs.items():
            ours, theirs = time().milliseconds, time(build=self.a.beside).milliseconds
            yield [name, ours, theirs, theirs / ours]

    def png(self) -> Rows:
        """Encoding a portrait, enlarged to 1280x1280, as PNG on one thread"""
        yield ["Writer", "C++", "Kilobytes"]
        picture = self.inputs.enlarged()
        for options in ["", "filter=paeth,compression=1", "filter=paeth,compression=6"]:
            run = best_run("png", picture, options, 1)
            yield [
                f"libvips, {options}" if options else "Ours",
                run["real_time"],
                run["bytes"] / 1000,
            ]

    def papers(self) -> Rows:
        """Each paper's own setting: training on all cores, then one grey face on one thread"""
        yield ["Method", "Frame", "Faces", "Seconds to train", "C++", "Python"]
        for method in (m for m in self.a.methods if m in PAPERS):
            frame, count = PAPERS[method]
            faces = self.inputs.faces(count, frame, "L")
            face = self.inputs.face((frame[0] // 4, frame[1] // 4), "L")
            model = self.inputs.folder / f"{method}.safetensors"
            words = ["train", faces, "-m", method, "--aligned", "--degrade", "box", "-o", model]
            seconds = in_program(*words, long=True).milliseconds / 1000
            work = partial(facesr.Upscaler(model=model, threads=1), load(face)[0], True)
            setting = [f"{frame[0]}x{frame[1]}", count]
            yield [method, *setting, seconds, in_cpp("face", face, model, 1), in_python(work)]
            if method == "patch-pairs":
                yield ["its literal solve", *setting, "", in_cpp("literal", faces, "", 1, 2)]
                for peer in (peer for peer in self.a.peer if peer.suffix == ".pb"):
                    yield [
                        peer.stem,
                        *setting,
                        "",
                        "",
                        in_python(peers.upscaler(peer, load(face)[0], 1)),
                    ]

    def omp(self) -> Rows:
        """Matching pursuit of 1,000 signals on one thread"""
        yield ["facesr", "scikit-learn"]
        yield [
            in_cpp("omp", self.inputs.face((24, 32)), "", 1, 1000),
            in_python(peers.omp(1000), True),
        ]


def show(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def main() -> None:
    names = [name for name in vars(Tables) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=names)
    parser.add_argument(
        "--methods", nargs="+", default=[*BUNDLED, *INTERPOLATORS, "baker", "ne", "lcr"]
    )
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--crops", type=int, default=10_000)
    parser.add_argument(
        "--peer", nargs="+", type=Path, default=[], help="ONNX files, or FSRCNN's .pb"
    )
    parser.add_argument("--beside", type=Path, help="the other build's folder, for `builds`")
    arguments = parser.parse_args()
    possible = [name for name in names if name != "builds" or arguments.beside]
    chosen = arguments.tables or possible
    if not set(chosen) <= set(possible):
        parser.error("`builds` needs --beside")
    with tempfile.TemporaryDirectory() as scratch:
        tables = Tables(arguments, Path(scratch))
        for name in chosen:
            table = getattr(tables, name)
            rows = table()
            heading = next(rows)
            print(f"\n{table.__doc__}:\n\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
            for row in rows:
                print(f"| {' | '.join(map(show, row))} |", flush=True)


if __name__ == "__main__":
    main()
