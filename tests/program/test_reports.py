import re
import shutil
import subprocess
from pathlib import Path

from support import TINY, portraits, records, run

PROBE = """<script>addEventListener("load", () => {
  const slider = document.querySelector(".slider input");
  if (slider) { slider.value = 20; slider.dispatchEvent(new Event("input")); }
  const broken = [...document.images].filter(image => !image.naturalWidth).length;
  const before = document.querySelector(".before");
  document.title = `images ${document.images.length} broken ${broken} ` +
                   (before ? getComputedStyle(before).clipPath : "");
})</script>"""


def in_browser(report):
    """The page as Chromium holds it, with what the probe saw as its title."""
    text = Path(report).read_text()
    assert not re.search(r'(src|href)="(?!data:|#)', text)
    Path("probed.html").write_text(text + PROBE)
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={Path('profile').resolve()}",
    ]
    address = Path("probed.html").resolve().as_uri()
    return subprocess.run(
        ["chromium", *flags, address], capture_output=True, text=True, timeout=120
    ).stdout


def test_upscale_report_works_in_a_browser_and_keeps_names_as_text():
    name = '<img src=x onerror="alert(1)">@BODY@.png'
    shutil.copy(TINY, name)
    boxes = ["--box", "28,16,23,28", "--box", "100,20,10,12"]
    (record,) = records("upscale", name, *boxes, "-o", "a.png", "--report", "r.html")
    page = in_browser("r.html")
    assert "<title>images 10 broken 0 inset(0px 80% 0px 0px)" in page
    assert "&lt;img src=x" in page
    assert page.count("estimated from other people's faces") == 2
    assert page.count("too small to trust") == 1
    for key in ("input_sha256", "model_sha256", "output_sha256", "detector", "version"):
        assert record[key] in page


def test_report_says_when_detail_was_only_interpolated():
    run("upscale", TINY, "-m", "lanczos", "--report", "r.html")
    text = Path("r.html").read_text()
    assert text.count("no detail was added") == 2
    assert "estimated" not in text


def test_evaluation_report_has_the_table_strip_plots_and_weights():
    methods = ["-m", "spline", "-m", "adaboost", "-m", "cascade"]
    found = records("eval", portraits("faces", 3), *methods, "--report", "r.html")
    page = in_browser("r.html")
    assert " broken 0" in page
    assert all(f"{record['psnr']:.2f}" in page for record in found)
    assert page.count("<polyline") == 6
    assert page.count("Original") == 3
    assert "Weights of adaboost" in page
    assert "Weights of cascade" in page
