import importlib
import os
import signal
from pathlib import Path

from distributed import Client, LocalCluster
from support import ROOT, pixels, portraits, tree

import facesr


def test_an_archive_is_finished_despite_a_killed_worker_and_then_resumes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    example = importlib.import_module("dask_archive")
    photos, results = tmp_path / "photos", tmp_path / "results"
    for folder in "abcd":
        portraits(photos / folder, 30, (32, 32))
    (photos / "bad.jpg").write_text("junk")
    upscaler = facesr.Upscaler(threads=1)

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        rows = example.run(client, upscaler, photos, results)
        first = next(rows)
        os.kill(victim, signal.SIGKILL)
        rows = [first, *rows]
        again = [row[1] for row in example.run(client, upscaler, photos, results)]

    assert sorted(row[0] for row in rows) == sorted(tree(photos))
    assert [row[0] for row in rows if row[1] == "failed"] == ["bad.jpg"]
    assert again.count("skipped") == 120
    expected = upscaler(pixels(photos / "a/07.png")).image
    assert all((pixels(Path(results, f, "07.png.png")) == expected).all() for f in "abcd")
    assert example.as_text("=SUM(A1).jpg") == "'=SUM(A1).jpg"
