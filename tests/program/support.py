import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FACESR_BUILD", ROOT / "build"))
PROGRAM = BUILD / "facesr"
TINY = ROOT / "examples/tiny.png"
ASTRONAUT = ROOT / "examples/astronaut.jpg"
HOPPER = ROOT / "examples/grace_hopper.jpg"
DATA = ROOT.parent / "shared/data"
FAST = ["-m", "bicubic"]

needs_data = pytest.mark.skipif(not DATA.exists(), reason="../shared/data is absent")
HAS_TRAINER = (BUILD / "facesr-train").exists()
needs_trainer = pytest.mark.skipif(not HAS_TRAINER, reason="facesr-train was not built")


def run(*words, code=0, **options):
    done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, **options)
    done.messages = done.stderr.decode(errors="replace")
    assert code is None or done.returncode == code, done.messages
    return done


def records(*words, code=0):
    return [json.loads(line) for line in run(*words, "--json", code=code).stdout.splitlines()]


def refusal(*words, code=1):
    """The one line that a failing command prints."""
    (line,) = run(*words, code=code).messages.splitlines()
    return line


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def psnr(a, b):
    return 10 * np.log10(255**2 / (np.mean((np.asarray(a, float) - b) ** 2) + 1e-12))


def tags(path):
    return json.loads(subprocess.check_output(["exiftool", "-json", "-a", "-G1", path]))[0]


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def save(image, path, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, **options)
    return path


def square(path, tone=0):
    return save(Image.new("L", (4, 4), tone), path)


def pattern_clip(path, options=""):
    """Ten frames of a test pattern, at 25 a second."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    words = f"ffmpeg -v error -f lavfi -i testsrc=s=64x48:d=0.4 {options}".split()
    subprocess.run([*words, path], check=True)
    return path


def portraits(folder, count, size=(64, 64)):
    """Crops of the two samples' faces, each placed a little differently."""
    for number in range(count):
        path, x, y = [(ASTRONAUT, 159, 120), (HOPPER, 132, 108)][number % 2]
        x, y = np.array([x, y]) + np.random.default_rng(number).uniform(-5, 5, 2)
        face = Image.open(path).resize(size, box=(x - 70, y - 70, x + 70, y + 70))
        save(face, Path(folder) / f"{number:02}.png")
    return folder


def overlap(a, b):
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)
