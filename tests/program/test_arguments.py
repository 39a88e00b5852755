"""Words mean what was typed, and the options that choose a part of an input."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import FAST, TINY, pattern_clip, pixels, records, refusal, run, save, square, tree

BOX = ["--box", "24,10,30,40", "--no-prior"]


def stills(count=12):
    for number in range(count):
        save(
            Image.open(TINY).rotate(0, Image.BICUBIC, translate=(number / 3, 0)), f"in/{number}.png"
        )
    return "in"


def frames_of(record):
    return [frame["frame"] for frame in record["faces"][0]["fused_frames"]]


@pytest.mark.parametrize("name", ["[2019]", "[a,b]", "[]", "{}", "%%", "a b", "info", "-1"])
def test_a_name_is_taken_as_it_is(name):
    square(f"{name}/a.png")
    (record,) = records("upscale", name, "-o", f"{name}/{name}", *FAST)
    assert (record["input"], record["output"]) == (f"{name}/a.png", f"{name}/{name}/a.png")


def test_two_dashes_end_the_options():
    shutil.copy(TINY, "--json")
    run("upscale", *FAST, "--", "--json")
    assert Path("--json_4x.png").exists()


def test_numbers_are_decimal():
    (record,) = records("fuse", stills(), "--frame", "010", "--length", "01", *BOX, "-o", "a.png")
    assert frames_of(record) == [10]
    assert records("upscale", square("b.png"), "-s", "08", *FAST)[0]["options"]["scale"] == 8


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["fuse", TINY, "-o", "f", "--lenght", 3], "no option --lenght"),
        (["fuse", TINY, "--ouput=f"], "no option --ouput"),
        (["score", "-x", TINY, TINY], "no option -x"),
        (["score", TINY], "needs TRUTH RESULT"),
        (["fuse", "a", "b", "-o", "f"], "takes only VIDEO"),
        (["upscale"], "needs INPUT"),
        (["upscale", TINY, "-s", "0x4"], "--scale is '0x4'"),
        (["upscale", TINY, "--strength", "nan"], "--strength is 'nan'"),
        (["upscale", TINY, "--box", "0,0,inf,3"], "X,Y,W,H"),
        (["upscale", TINY, "-o", ""], "--output is ''"),
        (["degrade", TINY, "--degrade", "box", "--seed", "-1"], "--seed is '-1'"),
        (["degrade", TINY, "--degrade", "box", "--format", "mp4"], "format is 'mp4'"),
        (["upscale", TINY, "--format", "mkv", "-o", "a.mp4"], "names another"),
        (["fuse", TINY, "--format", "jpg", "-o", "c.png"], "names another"),
        (["upscale", TINY, "--crop", "0,0,0,9"], "--crop is"),
        (["upscale", TINY, "--crop", "0.5,0,9,9"], "whole pixels"),
        (["upscale", TINY, "--start", "1:75"], "[HH:]MM:SS.s"),
        (["upscale", TINY, "--start", "-1"], "[HH:]MM:SS.s"),
        (["detect", TINY, "--start", "1:00:01", "--end", "60:00"], "3600 s, but must come after"),
        (["detect", TINY, "--start", 1], "for videos"),
        (["upscale", TINY, "--deinterlace"], "for videos"),
    ],
)
def test_bad_words_are_named(words, cause):
    assert cause in refusal(*words, code=2)
    assert not tree(".")


def test_a_crop_is_exactly_that_part_and_resumes_only_as_itself():
    words = ["upscale", TINY, "-m", "nearest", "-s", 2, "-o", "a.png"]
    (record,) = records(*words, "--crop", "21,5,45,50")
    assert record["options"]["crop"] == [21, 5, 45, 50]
    assert (pixels("a.png")[::2, ::2] == pixels(TINY)[5:55, 21:66]).all()
    assert records(*words, "--crop", "21,5,45,50")[0]["status"] == "skipped"
    assert "--overwrite" in refusal(*words, "--crop", "22,5,45,50")
    assert "outside the 148x80 picture" in refusal(*words, "--crop", "140,0,9,9")


def test_faces_in_a_crop_are_placed_in_the_whole_picture():
    crop = ["upscale", TINY, "--crop", "70,2,78,76", *FAST, "--overwrite"]
    (face,) = records(*crop)[0]["faces"]
    assert np.allclose(face["box"], records("detect", TINY)[0]["faces"][1]["box"], atol=3)
    assert records(*crop, "--box", "100,20,20,24")[0]["faces"][0]["box"] == [100, 20, 20, 24]
    assert "outside the crop" in refusal(*crop, "--box", "5,5,20,24")


def test_a_range_is_recorded_for_the_clips_of_a_folder_alone():
    square("in/a.png")
    pattern_clip("in/b.mkv")
    words = ["upscale", "in", "-o", "out", "-s", 1, *FAST]
    picture, clip = records(*words, "--start", "0:00.2", "--end", "0.32", "--deinterlace")
    assert clip["frames"] == 3
    assert clip["options"] == {**picture["options"], "start": 0.2, "end": 0.32, "deinterlace": True}
    assert [r["status"] for r in records(*words, "--end", 0.2, code=1)] == ["skipped", "failed"]


def test_a_range_of_stills_keeps_their_numbers():
    words = ["fuse", stills(), "--frame", 6, *BOX, "-o", "a.png"]
    assert frames_of(records(*words, "--start", 0.2, "--end", 0.36)[0]) == [5, 6, 7, 8]
    assert "last 0.48 s" in refusal(*words, "--start", 5)


def test_fuse_uses_as_many_frames_as_it_is_told():
    (record,) = records("fuse", stills(), "--frame", 6, "--length", 4, *BOX, "-o", "a.png")
    assert len(frames_of(record)) == 4


def test_fuse_does_only_what_is_left():
    words = ["fuse", stills(3), "--no-prior", "-o", "faces"]
    run(*words)
    whole = tree("faces")
    assert sorted(whole) == ["in_00.png", "in_01.png"]
    (record,) = records(*words)
    assert (record["status"], record["faces"]) == ("skipped", [])
    for name, statuses in {"in_00.png": [False, True], "in_01.png": [True, False]}.items():
        Path("faces", name).unlink()
        assert [face["status"] == "skipped" for face in records(*words)[0]["faces"]] == statuses
        assert tree("faces") == whole
    assert "--overwrite" in refusal(*words, "--length", 2)
