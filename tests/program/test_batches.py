import resource
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import (
    ASTRONAUT,
    FAST,
    PROGRAM,
    TINY,
    pixels,
    records,
    refusal,
    run,
    save,
    square,
    tree,
)


def test_folders_are_mirrored_past_hidden_files_and_non_pictures():
    for name in ["a.jpg", "a.png", "b.tif", "deep/er/c.png", ".hidden.png", ".git/d.png"]:
        square(f"in/{name}")
    Path("in/notes.txt").write_text("not a picture")
    shutil.copy("in/a.png", "in/bare")
    Path("in/loop").symlink_to(".")
    run("upscale", "in", "-o", "out", *FAST)
    assert sorted(tree("out")) == ["a.jpg.png", "a.png.png", "b.png", "bare.png", "deep/er/c.png"]


def test_equal_names_from_different_folders_never_share_a_result():
    run("upscale", square("x/a.png", 10), square("y/a.png", 20), "x/a.png", "-o", "out", *FAST)
    assert {name: pixels(f"out/{name}")[0, 0] for name in tree("out")} == {
        "x/a.png.png": 10,
        "y/a.png.png": 20,
    }


@pytest.mark.parametrize("output", [["-o", "out"], ["-o", "."], []])
def test_results_are_never_taken_for_inputs(output):
    square("a.jpg")
    run("upscale", ".", *output, *FAST)
    once = tree(".")
    assert [r["status"] for r in records("upscale", ".", *output, *FAST)] == ["skipped"]
    assert tree(".") == once


def test_only_matching_results_are_skipped_and_other_files_are_left_alone():
    for name in ("same", "changed", "foreign"):
        square(f"in/{name}.png")
    run("upscale", "in", "-o", "out", *FAST)
    square("in/changed.png", 99)
    Path("out/foreign.png").write_text("precious")
    before = tree("out")
    found = {Path(r["input"]).stem: r for r in records("upscale", "in", "-o", "out", *FAST, code=1)}
    assert found["same"]["status"] == "skipped"
    assert "--overwrite" in found["changed"]["error"]
    assert "--overwrite" in found["foreign"]["error"]
    assert "--overwrite" in refusal("upscale", "in/same.png", "-o", "out", "-m", "lanczos")
    assert tree("out") == before
    run("upscale", "in", "-o", "out", *FAST, "--overwrite")
    assert pixels("out/changed.png")[0, 0] == 99


def test_an_input_is_not_replaced_even_with_overwrite():
    original = Path(square("a.png")).read_bytes()
    Path("link.png").symlink_to("a.png")
    for words in (
        ["a.png", "-o", "a.png"],
        ["link.png", "-o", "a.png"],
        ["a.png", "--report", "a.png"],
    ):
        assert "replace the input" in refusal("upscale", *words, "--overwrite")
    assert Path("a.png").read_bytes() == original


def test_a_full_disk_leaves_no_partial_file():
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert "cannot write" in run("upscale", TINY, code=1, preexec_fn=limit_file_size).messages
    assert not tree(".")


def test_a_killed_batch_run_again_ends_like_a_clean_one():
    random = np.random.default_rng(0)
    for number in range(1000):
        path = Path(
            save(random.integers(0, 256, (12, 12), "uint8"), f"in/{number % 7}/{number}.png")
        )
        if number % 100 == 0:
            path.write_bytes([b"", ASTRONAUT.read_bytes()[:999]][number % 200 // 100])
    words = ["upscale", "in", "--aligned", "-m", "net-fast", "-o"]
    assert "990 done, 0 skipped, 10 failed" in run(*words, "clean", code=1).messages

    with subprocess.Popen(
        [PROGRAM, *words, "resumed", "--json"], stdout=subprocess.PIPE
    ) as process:
        for _ in range(500):
            process.stdout.readline()
        process.kill()
    assert 450 < len(tree("resumed")) < 990
    run(*words, "resumed", code=1)
    assert tree("resumed") == tree("clean")


def test_a_files_name_cannot_drive_the_terminal():
    Path("\x1b[2J\n.jpg").write_text("junk")
    assert "\\x1b[2J\\x0a.jpg" in refusal("upscale", ".", "-o", "out")
