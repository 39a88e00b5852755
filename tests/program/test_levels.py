import pickle
import subprocess

import numpy as np
from PIL import Image
from support import TINY, pixels, psnr, records, refusal, save

import facesr


def dark():
    return (pixels(TINY) * 0.15).round().astype(np.uint8)


def test_levels_brighten_a_picture_alike_everywhere_and_are_recorded():
    words = ["upscale", save(dark(), "dark.png"), "-s", 1, "-m", "bicubic", "-o", "a.png"]
    assert records(*words)[0]["options"]["levels"] is False
    assert (pixels("a.png") == dark()).all()
    assert "--overwrite" in refusal(*words, "--levels")
    assert records(*words, "--levels", "--overwrite")[0]["options"]["levels"] is True
    assert psnr(pixels("a.png"), pixels(TINY)) > 22
    upscaler = pickle.loads(pickle.dumps(facesr.Upscaler("bicubic", scale=1, levels=True)))
    assert (upscaler(dark()).image == pixels("a.png")).all()


def test_a_clips_levels_do_not_flicker_and_fusion_has_them():
    for number in range(6):
        frame = dark()
        frame[:8, :8] = 50 * (number % 2)  # A blinking lamp.
        save(frame, f"frames/{number}.png")
    ffmpeg = ["ffmpeg", "-v", "error", "-i"]
    subprocess.run([*ffmpeg, "frames/%d.png", "-c:v", "ffv1", "dark.mkv"], check=True)
    records(
        "upscale", "dark.mkv", "-s", 1, "-m", "bicubic", "--levels", "--lossless", "-o", "a.mkv"
    )
    subprocess.run([*ffmpeg, "a.mkv", "%d.png"], check=True)
    means = [pixels(f"{number}.png")[20:].mean() for number in range(1, 7)]
    assert min(means) > 4 * dark().mean()
    assert np.abs(np.diff(means)).max() < 1

    box = ["--frame", 2, "--box", "20,8,32,40", "--no-prior"]
    (record,) = records("fuse", "dark.mkv", *box, "--levels", "-o", "face.png")
    assert record["options"]["levels"] is True
    truth = Image.open(TINY).crop((20, 8, 52, 48))
    assert abs(pixels("face.png").mean() - np.mean(truth)) < 20
