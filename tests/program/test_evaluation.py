from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from support import pixels, portraits, records, refusal, run, save

BOX = ["--degrade", "box", "-m", "bicubic"]


def psnrs(row):
    return np.array([picture["psnr"] for picture in row["pictures"]])


@pytest.mark.parametrize("count", [2, 6, 7, 30])
def test_a_gain_has_students_paired_interval(count):
    portraits("sharp", count)
    nearest, bicubic = records("eval", "sharp", "-m", "nearest", *BOX)
    expected = stats.ttest_rel(psnrs(nearest), psnrs(bicubic)).confidence_interval()
    assert "gain" not in bicubic
    assert nearest["gain"]["interval"] == pytest.approx(list(expected), abs=3e-3)


def test_another_programs_pictures_join_the_table_and_report():
    portraits("sharp", 3, (66, 65))
    run("degrade", "sharp", "--degrade", "box", "-o", "low")
    run("upscale", "low", "-m", "lanczos", "-o", "theirs/box", "--format", "tif")
    words = ["eval", "sharp", *BOX, "-m", "lanczos", "--results", "<their>=theirs"]
    _, ours, theirs = records(*words, "--report", "r.html")
    assert (theirs["method"], theirs["milliseconds"]) == ("<their>", None)
    assert (theirs["pictures"], theirs["gain"]) == (ours["pictures"], ours["gain"])
    assert "&lt;their&gt;" in Path("r.html").read_text()
    assert "<their>" not in Path("r.html").read_text()

    assert "no folder 'cctv'" in refusal(*words, "--degrade", "cctv", code=2)
    assert "NAME=FOLDER" in refusal("eval", "sharp", "--results", "theirs", code=2)
    assert "another name" in refusal("eval", "sharp", "--results", "net=theirs", code=2)
    Path("theirs/box/01.tif").unlink()
    rows = records(*words, code=1)
    assert [len(row["pictures"]) for row in rows if "pictures" in row] == [2, 2, 2]


def test_eval_says_when_a_result_was_resampled():
    portraits("sharp", 2, (60, 60))
    words = ["eval", "sharp", *BOX, "-m", "net", "-m", "cascade"]
    assert b"resampled" not in run(*words).stdout
    lines = run(*words, "-s", 2).stdout.decode().splitlines()
    assert [line for line in lines if "resampled" in line] == [
        "box: 2 results of cascade were resampled from its model's 4x."
    ]
    assert records(*words, "-s", 3)[1]["pictures"][0]["resampled_from"] == 4


def test_inputs_that_were_enlarged_already_are_restored_at_their_size():
    for path in Path(portraits("set/hr", 2, (96, 96))).iterdir():
        soft = Image.open(path).reduce(4).resize((96, 96), Image.BICUBIC)
        save(soft, f"set/screenshot/{path.name}")
    bicubic, net = records("eval", "set", "--degrade", "screenshot")
    assert set(psnrs(bicubic)) == {
        row["psnr"] for row in records("score", "set/hr", "set/screenshot")
    }
    assert net["enlarged_already"] == 2
    assert net["gain"]["mean"] > 0.5


def test_score_writes_a_report_and_replaces_no_picture_with_it():
    portraits("sharp", 2)
    for name in ("00.png", "01.png"):
        save(pixels(f"sharp/{name}") // 8 * 8, f"coarse/{name}")
    first, _ = records("score", "sharp", "coarse", "--report", "r.html")
    assert f"coarse, {first['psnr']:.2f} dB" in Path("r.html").read_text()
    before = Path("coarse/00.png").read_bytes()
    assert run(
        "score", "sharp", "coarse", "--report", "coarse/00.png", "--overwrite", code=None
    ).returncode
    assert Path("coarse/00.png").read_bytes() == before
