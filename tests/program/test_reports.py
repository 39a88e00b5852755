import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from support import FAST, PROGRAM, TINY, portraits, records, run, save


def in_browser(tab, report):
    """The page as Chromium holds it, once every picture has been decoded."""
    assert not re.search(r'(src|href)="(?!data:|#)', Path(report).read_text())
    tab.goto(Path(report).resolve().as_uri())
    tab.evaluate("Promise.all([...document.images].map(image => image.decode()))")
    return tab.content()


def test_upscale_report_works_in_a_browser_and_keeps_names_as_text(tab):
    name = '<img src=x onerror="alert(1)">{title}.png'
    shutil.copy(TINY, name)
    boxes = ["--box", "28,16,23,28", "--box", "100,20,10,12"]
    (record,) = records("upscale", name, *boxes, "-o", "a.png", "--report", "r.html")
    page = in_browser(tab, "r.html")
    tab.get_by_role("slider").press("ArrowLeft")
    expect(tab.locator(".side.before")).to_have_css("clip-path", "inset(0px 55% 0px 0px)")
    expect(tab.locator("img")).to_have_count(8)
    tab.get_by_role("link", name="Face 1").click()
    expect(tab.locator(".face:target")).to_contain_text("too small to trust")
    assert "&lt;img src=x" in page
    assert page.count("estimated from other people's faces") == 2
    assert page.count("too small to trust") == 1
    for key in ("input_sha256", "model_sha256", "output_sha256", "detector", "version"):
        assert record[key] in page
        assert key == "detector" or record[key] not in tab.locator("main").inner_text()


def test_report_says_when_detail_was_only_interpolated():
    run("upscale", TINY, "-m", "lanczos", "--report", "r.html")
    text = Path("r.html").read_text()
    assert text.count("no detail was added") == 2
    assert "estimated" not in text


def test_evaluation_report_has_the_table_strip_plots_and_weights(tab):
    methods = ["-m", "spline", "-m", "adaboost", "-m", "cascade"]
    found = records("eval", portraits("faces", 3), *methods, "--report", "r.html")
    page = in_browser(tab, "r.html")
    assert all(f"{record['psnr']:.2f}" in page for record in found)
    assert page.count("<polyline") == 6
    assert page.count("Original") == 3
    assert "Weights of adaboost" in page
    assert "Weights of cascade" in page


@pytest.mark.parametrize("climb", [False, True], ids=["absolute", "climbing"])
@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("upscale {}/in/00.png -m bicubic -o {}/x.png", 0),
        ("upscale {}/in/ {}/absent.png -m bicubic -o {}/taken --faces {}/faces", 1),
        ("fuse {}/in --box 8,8,16,16 --no-prior --length 1 -o {}/faces", 0),
        ("fuse {}/in/ --box 8,8,16,16 --no-prior -o {}/x.png", 0),
        ("eval {}/in -m bicubic", 0),
    ],
)
def test_a_report_does_not_say_where_the_files_lie(words, code, climb, tmp_path):
    home = f"../{tmp_path.name}/Jo Doe" if climb else f"{tmp_path}/Jo Doe"
    portraits(f"{home}/in", 2)
    portraits(f"{home}/taken", 1)
    run(*(word.format(home) for word in words.split()), "--report", f"{home}/r.html", code=code)
    text = re.sub(r'"data:[^"]*"', "", Path(home, "r.html").read_text())
    assert "Doe" not in text
    assert tmp_path.name not in text
    assert ".png" in text


def test_a_model_does_not_name_its_photos():
    names = sorted(Path(portraits("Jo Doe/crops", 3, (16, 16))).iterdir())
    words = ["--aligned", "-m", "patch-pairs", "--patch", 3, "-o", "m", "--overwrite"]
    for photos, recorded in [(names, "PHOTOS"), ([names[0].parent.resolve()], "crops")]:
        (record,) = records("train", *photos, *words)
        assert record["model"]["command"].startswith(f"facesr train {recorded} -m")
        assert not re.search(rb"Doe|\.png", Path("m").read_bytes())


def test_a_report_on_many_faces_is_not_held_in_memory():
    def peak_bytes(faces):
        boxes = [f"--box={i % 20},{i // 20},30,30" for i in range(faces)]
        words = ["upscale", "noise.png", *FAST, *boxes, "--report", "r.html", "--overwrite", "-q"]
        # A child's peak starts at its parent's size, so the parent must be a small one.
        measure = "import os, sys; os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]); "
        measure += "print(os.wait3(0)[2].ru_maxrss * 1024)"
        return int(subprocess.check_output([sys.executable, "-Sc", measure, PROGRAM, *words]))

    if b"libasan" in PROGRAM.read_bytes() or b"libtsan" in PROGRAM.read_bytes():
        pytest.skip("a sanitizer holds on to freed memory")
    save(np.random.default_rng(0).integers(0, 256, (80, 80, 3), "uint8"), "noise.png")
    few, many = peak_bytes(10), peak_bytes(300)
    assert Path("r.html").read_text().count('class="face"') == 300
    assert many - few < Path("r.html").stat().st_size / 4
