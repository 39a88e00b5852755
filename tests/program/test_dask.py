import csv
import importlib
import os
import signal
import subprocess
import sys

from distributed import Client, LocalCluster
from support import PROGRAM, ROOT, TINY, pixels, portraits, run, save, tree

import facesr


def test_an_archive_is_finished_despite_a_killed_worker(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    example = importlib.import_module("dask_archive")
    monkeypatch.setattr(example, "FILES_PER_TASK", 8)
    photos, results = tmp_path / "photos", tmp_path / "results"
    for folder in "abcd":
        portraits(photos / folder, 15, (32, 32))
    # Its twin would otherwise be the last of another batch.
    save(pixels(photos / "a/07.png")[::-1], photos / "a/07.tif")

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        rows = example.run(client, photos, results, [str(PROGRAM), "upscale"])
        first = next(rows)
        os.kill(victim, signal.SIGKILL)
        rows = [first, *rows]

    assert sorted(row[0] for row in rows) == sorted(tree(photos))
    assert {row[1] for row in rows} <= {"ok", "skipped"}
    assert len(tree(results)) == 61
    assert (pixels(results / "c/07.png") == facesr.Upscaler()(pixels(photos / "c/07.png"))[0]).all()


def test_a_second_run_resumes_and_every_file_has_its_row(tmp_path):
    photos = tmp_path / "photos"
    for name in ("=kept.png", "changed.png"):
        save(pixels(TINY), photos / name)
    run("upscale", TINY, "-s", 1, "-m", "bicubic", "-o", photos / "phone.heic")
    (photos / "bad.jpg").write_text("junk")
    (photos / "notes.txt").write_text("1987")

    def archive(folder):
        words = [ROOT / "examples/dask_archive.py", folder, tmp_path / "out", tmp_path / "t.csv"]
        return subprocess.run([sys.executable, *words, "--program", PROGRAM, "-s", "2"]).returncode

    def table():
        with (tmp_path / "t.csv").open() as file:
            return {row["file"]: (row["status"], row["faces"]) for row in csv.DictReader(file)}

    assert archive(tmp_path / "absent") == 2
    assert archive(photos) == 1
    first = table()
    assert first["'=kept.png"] == first["phone.heic"] == ("ok", "2")
    assert (first["bad.jpg"][0], first["notes.txt"][0]) == ("failed", "passed-over")
    assert pixels(tmp_path / "out/changed.png").shape[0] == 2 * pixels(TINY).shape[0]
    save(pixels(TINY)[::-1], photos / "changed.png")
    assert archive(photos) == 1
    assert table()["'=kept.png"] == ("skipped", "2")
    assert table()["changed.png"][0] == "failed"
