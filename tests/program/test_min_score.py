"""The detector's threshold, through each interface."""

import pytest
from serving import swaying_clip
from support import FAST, TINY, pixels, records, refusal

import facesr


@pytest.mark.parametrize("command", ["detect", "upscale"])
def test_only_faces_that_reach_it_are_kept(command):
    words = [command, TINY, "--overwrite", *(FAST if command == "upscale" else [])]
    (usual,) = records(*words)
    low, high = sorted(face.score for face in facesr.detect(pixels(TINY)))
    between = (low + high) / 2
    (strict,) = records(*words, "--min-score", between)
    assert len(usual["faces"]) == 2
    assert [face["score"] for face in strict["faces"]] == [pytest.approx(high, abs=1e-3)]
    assert len(facesr.detect(pixels(TINY), min_score=between)) == 1
    assert len(facesr.Upscaler("bicubic", min_score=between)(pixels(TINY)).faces) == 1


def test_a_lower_one_finds_a_face_that_is_doubted():
    pictures = [facesr.degrade(pixels(TINY), "cctv", scale) for scale in range(2, 9)]
    usual, lax = (
        sum(len(facesr.detect(picture, min_score=least)) for picture in pictures)
        for least in (0.7, 0.15)
    )
    assert lax > usual


@pytest.mark.parametrize("words", [["detect"], ["upscale", *FAST], ["fuse", "-o", "faces"]])
def test_it_applies_to_clips_and_is_checked(words):
    clip = swaying_clip(seconds=0.2)
    assert records(*words, clip)[0]["faces"]
    assert not records(*words, clip, "--min-score", 1, "--overwrite")[0]["faces"]
    assert "from 0.1 to 1" in refusal(*words, clip, "--min-score", 0, code=2)
