"""Enlarges a folder tree on a Dask cluster, and writes a CSV table of what became of each file.

    python dask_archive.py PHOTOS RESULTS table.csv --scheduler tcp://HOST:8786 [OPTIONS]

Each worker runs `facesr upscale` with the OPTIONS, so formats, metadata and resuming are the
program's own. The workers must see both folders at the same paths.
"""

import argparse
import csv
import json
import os
import subprocess
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client, as_completed

# The program starts in about the time that it takes for a few small crops.
FILES_PER_TASK = 500
BYTES_PER_TASK = 50_000_000
TASKS_IN_FLIGHT = 1000
COLUMNS = ["file", "status", "faces", "error"]
Row = tuple[str, str, str, str]


def batches(photos: Path, results: Path) -> Iterator[list[Path]]:
    """Files of one stem stay together, so that the program can give them distinct results."""

    def stop(error: OSError) -> None:
        raise error

    def stem(name: str) -> str:
        return name.partition(".")[0].lower()

    batch: list[Path] = []
    size = 0
    for folder, inner, names in os.walk(photos, onerror=stop):
        inner[:] = [name for name in inner if name[0] != "." and Path(folder, name) != results]
        for _, group in groupby(sorted(names, key=stem), stem):
            paths = [Path(folder, name) for name in group]
            batch += [path.relative_to(photos) for path in paths]
            size += sum(path.lstat().st_size for path in paths)
            if len(batch) >= FILES_PER_TASK or size >= BYTES_PER_TASK:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def enlarge(names: list[Path], photos: Path, results: Path, command: list[str]) -> list[Row]:
    """The program walks a tree of links, and so decides itself which files are pictures."""
    with TemporaryDirectory() as links:
        for name in names:
            Path(links, name).parent.mkdir(parents=True, exist_ok=True)
            Path(links, name).symlink_to(photos / name)
        words = [*command, "--json", "--threads", "1", "-o", str(results), links]
        done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    found = {
        record["input"].removeprefix(f"{links}/"): record
        for record in map(json.loads, done.stdout.split("\n")[:-1])
    }
    # A file without a record is no picture, unless the program broke off.
    broken = done.returncode not in (0, 1)
    absent = {"status": "failed", "error": done.stderr} if broken else {"status": "passed-over"}
    rows = []
    for shown in (os.fsencode(name).decode(errors="replace") for name in names):
        record = found.get(shown, absent)
        faces = str(len(record["faces"])) if record["status"] == "ok" else ""
        rows.append((shown, record["status"], faces, record.get("error", "").strip()))
    return rows


def run(client: Client, photos: Path, results: Path, command: list[str]) -> Iterator[Row]:
    """Keeps a bounded number of tasks going, so that millions of files take little memory."""
    tasks = (
        client.submit(enlarge, batch, photos, results, command, pure=False)
        for batch in batches(photos, results)
    )
    running = as_completed(islice(tasks, TASKS_IN_FLIGHT), with_results=True)
    for _, rows in running:
        running.update(islice(tasks, 1))
        yield from rows


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a file's name as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell


def earlier_face_counts(table: Path) -> dict[str, str]:
    if not table.exists():
        return {}
    with table.open(newline="", encoding="utf-8", errors="replace") as file:
        rows = csv.DictReader(file)
        if rows.fieldnames != COLUMNS:
            raise SystemExit(f"{table} exists, and is not the table of an earlier run")
        return {row["file"]: row["faces"] for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("photos", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--scheduler", help="by default, a cluster on this machine")
    parser.add_argument("--program", default="facesr", help="as the workers find it")
    arguments, options = parser.parse_known_args()
    photos, results = arguments.photos.resolve(), arguments.results.resolve()
    if not photos.is_dir():
        parser.error(f"{arguments.photos} is not a folder")
    if photos.is_relative_to(results):
        parser.error("the photos must not lie in the folder of results")

    earlier = earlier_face_counts(arguments.table)
    partial = arguments.table.with_name(f".{arguments.table.name}.part")
    local = {} if arguments.scheduler else {"host": "127.0.0.1", "dashboard_address": None}
    failed = False
    with (
        partial.open("w", newline="", encoding="utf-8") as file,
        Client(arguments.scheduler, **local) as client,
    ):
        table = csv.writer(file)
        table.writerow(COLUMNS)
        command = [arguments.program, "upscale", *options]
        for name, status, faces, error in run(client, photos, results, command):
            faces = earlier.get(as_text(name), "") if status == "skipped" else faces
            table.writerow(map(as_text, [name, status, faces, error]))
            failed |= status == "failed"
    partial.replace(arguments.table)
    raise SystemExit(int(failed))


if __name__ == "__main__":
    main()
