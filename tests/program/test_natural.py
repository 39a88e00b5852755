"""`natural` adds texture and nothing else, and its results say so."""

from pathlib import Path

import numpy as np
import pytest
from clips import clip_of, frames_of, notes_of, probe
from PIL import Image
from support import (
    ASTRONAUT,
    TINY,
    needs_trainer,
    pixels,
    portraits,
    psnr,
    records,
    refusal,
    run,
    tags,
)

import facesr

SOURCE_TYPE = "XMP-iptcExt:DigitalSourceType"
SYNTHESISED = "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"
FACE = np.asarray(Image.open(ASTRONAUT).crop((79, 36, 239, 196)))


def both(low, scale=4):
    upscalers = (facesr.Upscaler(method, scale=scale) for method in ("net", "natural"))
    return [upscaler(low, aligned=True).image for upscaler in upscalers]


def test_it_adds_fine_detail_and_keeps_the_coarse():
    net, natural = both(facesr.degrade(FACE, "camera"))
    fine = [np.diff(image.astype(float), 2, axis=1).std() for image in (net, natural)]
    assert fine[1] > 1.1 * fine[0]
    assert psnr(facesr.degrade(net, "box"), facesr.degrade(natural, "box")) > 40


def test_a_sharp_face_is_left_alone():
    assert psnr(both(FACE, 1)[1], FACE) > 44


@pytest.mark.parametrize("tone", [(1, 1, 1), (1, 0.88, 0.7)], ids=["grey", "sepia"])
def test_a_print_gains_no_colour(tone):
    low = facesr.degrade(FACE, "camera").mean(2, keepdims=True) * tone
    results = both(low.round().astype("uint8"))
    net, natural = (np.diff(image / np.array(tone)).std() for image in results)
    assert natural <= net + 0.5


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tif"])
def test_a_picture_says_that_its_texture_is_synthesised_and_goes_on_saying_so(extension):
    name = f"a.{extension}"
    (record,) = records("upscale", TINY, "-m", "natural", "-s", 2, "-o", name, "--report", "r.html")
    assert record["synthesised_texture"] is True
    assert "is synthesised" in Path("r.html").read_text()
    assert tags(name)[SOURCE_TYPE] == SYNTHESISED
    run("upscale", name, "-m", "bicubic", "-s", 1, "-o", "again.png")
    assert tags("again.png")[SOURCE_TYPE] == SYNTHESISED


@pytest.mark.parametrize("options", [[], ["-m", "natural", "--strength", 0]])
def test_other_results_do_not(options):
    (record,) = records("upscale", TINY, *options, "-o", "a.png", "--report", "r.html")
    assert record["synthesised_texture"] is False
    assert "synthesised:" not in Path("r.html").read_text()
    assert SOURCE_TYPE not in tags("a.png")


def test_a_clip_says_so_too_or_has_a_note():
    words = ["upscale", clip_of("in.mp4", frames=3), "-m", "natural", "-s", 1, "-o"]
    run(*words, "a.mp4")
    assert tags("a.mp4")[SOURCE_TYPE] == SYNTHESISED
    assert len(frames_of("a.mp4", pixels(TINY).shape[1::-1])) == 3
    assert records(*words, "a.mp4")[0]["status"] == "skipped"
    run(*words, "a.mkv")
    assert probe("a.mkv", "format_tags")["format"]["tags"]["DIGITAL_SOURCE_TYPE"] == SYNTHESISED
    for name in ("a.gif", "a.avi"):
        assert "synthesised" in notes_of(records(*words, name)[0])


@needs_trainer
def test_it_is_fine_tuned_from_itself_or_from_net():
    portraits("faces", 4)
    words = ["train", "faces", "--aligned", "-m", "natural", "--batch", 1, "--steps", 2]
    for start in ("natural", "net"):
        run(*words, "--from", start, "-o", start + ".safetensors")
        (record,) = records(
            "upscale", TINY, "--model", start + ".safetensors", "-o", start + ".png"
        )
        assert record["synthesised_texture"] is True
    assert "model for net-fast" in refusal(*words, "--from", "net-fast", "-o", "m", code=2)
    assert "ResNet-18" in refusal(*words, "--features", TINY, "-o", "m")
