"""Enlarges a folder tree on a Dask cluster, and writes a CSV table of what became of each file.

    python dask_archive.py PHOTOS RESULTS table.csv --scheduler tcp://HOST:8786

The workers must see both folders at the same paths. Run it again to resume: a result appears only
when it is complete, and those that exist are skipped. Results are 8-bit PNGs with the colour
profile and no other metadata; the command line keeps more.
"""

import argparse
import csv
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from distributed import Client, WorkerPlugin, as_completed, get_worker
from PIL import Image, ImageOps

import facesr

FILES_PER_TASK = 16
TASKS_IN_FLIGHT = 1000
Row = tuple[str, str, int, str]


class LoadedModel(WorkerPlugin):
    """Each worker unpickles this once, and so loads the model once."""

    name = "facesr"

    def __init__(self, upscaler: facesr.Upscaler) -> None:
        self.upscaler = upscaler


def enlarge(upscaler: facesr.Upscaler, source: Path, target: Path) -> int:
    with Image.open(source) as file:
        if getattr(file, "n_frames", 1) > 1 and file.format != "MPO":
            raise ValueError("it has several pages")
        if file.mode not in ("1", "L", "LA", "P", "RGB", "RGBA"):
            raise ValueError(f"its mode is {file.mode}; use the command line for it")
        picture = ImageOps.exif_transpose(file)
    mode = (
        "L" if picture.mode in ("1", "L", "LA") else "RGB"
    ) + "A" * picture.has_transparency_data
    result = upscaler(np.asarray(picture.convert(mode)))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4()}.part")
    profile = picture.info.get("icc_profile")
    Image.fromarray(result.image).save(partial, "PNG", icc_profile=profile, compress_level=1)
    partial.replace(target)
    return len(result.faces)


def enlarge_files(names: list[Path], photos: Path, results: Path) -> list[Row]:
    plugin = get_worker().plugins[LoadedModel.name]
    assert isinstance(plugin, LoadedModel)
    rows: list[Row] = []
    for name in names:
        target = results / f"{name}.png"  # The extension stays, so a.jpg and a.png cannot clash.
        try:
            if target.exists():
                rows.append((str(name), "skipped", 0, ""))
            else:
                rows.append((str(name), "ok", enlarge(plugin.upscaler, photos / name, target), ""))
        except Exception as error:
            rows.append((str(name), "failed", 0, str(error)))
    return rows


def pictures_under(photos: Path, results: Path) -> Iterator[Path]:
    for path in photos.rglob("*"):
        name = path.relative_to(photos)
        hidden = any(part.startswith(".") for part in name.parts)
        known = path.suffix.lower() in Image.registered_extensions()
        if known and not hidden and not path.is_relative_to(results):
            yield name


def run(client: Client, upscaler: facesr.Upscaler, photos: Path, results: Path) -> Iterator[Row]:
    """Keeps a bounded number of tasks going, so that millions of files take little memory."""
    client.register_plugin(LoadedModel(upscaler))
    names = pictures_under(photos, results)
    chunks = iter(lambda: list(islice(names, FILES_PER_TASK)), [])
    tasks = (client.submit(enlarge_files, chunk, photos, results, pure=False) for chunk in chunks)
    running = as_completed(islice(tasks, TASKS_IN_FLIGHT), with_results=True)
    for _, rows in running:
        running.update(islice(tasks, 1))
        yield from rows


def as_text(cell: object) -> str:
    """Keeps a spreadsheet from running a file's name as a formula."""
    return f"'{cell}" if str(cell).startswith(tuple("=+-@\t\r")) else str(cell)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("table", type=Path, help="a new file")
    parser.add_argument("--scheduler", help="by default, a cluster on this machine")
    parser.add_argument("--method", default="net")
    arguments = parser.parse_args()
    upscaler = facesr.Upscaler(arguments.method, threads=1)
    photos, results = arguments.photos.resolve(), arguments.results.resolve()
    local = {} if arguments.scheduler else {"host": "127.0.0.1", "dashboard_address": None}
    failed = False
    with (
        arguments.table.open("x", newline="", errors="backslashreplace") as file,
        Client(arguments.scheduler, **local) as client,
    ):
        table = csv.writer(file)
        table.writerow(["file", "status", "faces", "error"])
        for row in run(client, upscaler, photos, results):
            table.writerow(map(as_text, row))
            failed |= row[1] == "failed"
    raise SystemExit(int(failed))


if __name__ == "__main__":
    main()
