"""Runs the manual's examples: every `facesr` line of its sh blocks, and its Python blocks."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from serving import swaying_clip
from support import ASTRONAUT, BUILD, HAS_TRAINER, HOPPER, ROOT, TINY, portraits

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if line.startswith("facesr ")]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=lambda p: p.name
)
def test_examples_run(page):
    if not HAS_TRAINER and any("--minutes" in command for command in commands(page)):
        pytest.skip("facesr-train was not built")
    shutil.copy(TINY, "photo.png")
    Path("photos").mkdir()
    for sample in (ASTRONAUT, HOPPER):
        shutil.copy(sample, "photos")
    portraits("crops", 10)
    portraits("held-out", 2)
    swaying_clip(seconds=0.6)
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    for command in commands(page):
        # An hour of training is shown, and two steps of it are run. A server stops by itself.
        command = re.sub(r"--minutes \d+", "--steps 2", command)
        command = re.sub(r"serve( --no-open)?", "serve --no-open --idle 0.001", command)
        subprocess.run(command, shell=True, check=True, env=environment)
    subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()
