"""Whatever a folder holds is either an input or accounted for."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from support import FAST, PROGRAM, TINY, pattern_clip, records, refusal, run, save, square, tree


def inputs_of(*words):
    return sorted(record["input"] for record in records(*words))


def test_what_another_command_wrote_is_an_input():
    square("sharp/a.png")
    run("degrade", "sharp", "--degrade", "box", "-o", "low")
    square("low/plain.png")
    assert inputs_of("upscale", "low", *FAST) == ["low/a.png", "low/plain.png"]


def test_a_folder_of_results_can_be_enlarged_again():
    run("upscale", square("a.png"), "-o", "large", *FAST)
    assert inputs_of("upscale", "large", *FAST) == ["large/a.png"]


@pytest.mark.parametrize("maker", [["degrade", "--degrade", "box"], ["upscale", *FAST]])
def test_a_stamped_input_is_not_replaced_by_its_namesakes_result(maker):
    square("s/a.jpg")
    run(*maker, square("other.png", 99), "-o", "s/a.png")
    before = tree("s")
    run("upscale", "s", "-o", "s", "--overwrite", *FAST)
    assert before.items() <= tree("s").items()
    assert sorted(tree("s")) == ["a.jpg", "a.jpg.png", "a.png", "a.png.png"]


@pytest.mark.parametrize("where", [[], ["-o", "."], ["--faces", ".", "--aligned"]])
def test_earlier_results_are_named_and_can_be_made_again_with_other_options(where):
    square("a.jpg")
    run("upscale", ".", *where, *FAST)
    (result,) = set(tree(".")) - {"a.jpg"}
    words = ["upscale", ".", *where, "-m", "lanczos", "-s", 2, "--overwrite"]
    assert f"passed over ./{result}: it is a result" in run(*words).messages
    assert inputs_of(*words) == ["./a.jpg"]


@pytest.mark.parametrize(("where", "result"), [([], "a_4x.png"), (["-o", "."], "a.png")])
def test_an_emptied_result_beside_its_input_is_made_again(where, result):
    square("a.jpg")
    Path(result).touch()
    run("upscale", ".", *where, *FAST)
    assert sorted(tree(".")) == ["a.jpg", result]
    assert Image.open(result).size == (16, 16)


def test_a_hidden_file_that_is_named_is_an_input():
    square("in/a.png")
    assert inputs_of("detect", "in", square("in/.b.png")) == ["in/.b.png", "in/a.png"]


def test_the_summary_counts_all_that_is_passed_over_and_names_what_may_be_a_picture():
    for name in ["a.png", ".hidden.png", ".trash/b.png", "out/c.png"]:
        square(f"in/{name}")
    Path("in/notes.txt").write_text("no picture")
    Path("in/code.ts").write_text("let x = 1;")
    Path("in/layers.xyz").write_bytes(bytes(range(256)))
    Path("in/gone.png").symlink_to("nowhere")
    Path("in/loop").symlink_to(".")
    os.mkfifo("in/pipe")
    *notes, summary = run("upscale", "in", "-o", "in/out", *FAST).messages.splitlines()
    named = {note.split(": ")[1].removeprefix("passed over in/") for note in notes}
    assert named == {".hidden.png", ".trash", "out", "layers.xyz", "gone.png", "loop", "pipe"}
    assert summary == "facesr: 1 done, 0 skipped, 0 failed, 9 passed over"
    assert not run("upscale", "in", "-o", "in/out", "-q", *FAST).messages


@pytest.mark.parametrize("words", [["degrade", "--degrade", "box"], ["align", "-o", "crops"]])
def test_commands_for_pictures_name_the_clips_that_they_leave(words):
    square("in/a.png")
    pattern_clip("in/b.mp4")
    assert "passed over in/b.mp4" in run(*words, "in").messages


def test_a_folder_without_inputs_says_how_much_it_held():
    Path("in").mkdir()
    Path("in/notes.txt").write_text("no picture")
    assert "holds no pictures or clips (1 passed over)" in refusal("upscale", "in")


def test_clips_are_known_by_their_content():
    pattern_clip("in/recorder.001", "-f mpegts")
    pattern_clip("in/camera.jpg", "-f mjpeg")
    pattern_clip("in/dim.yuv", "-vf geq=80:100:100 -pix_fmt yuv420p -f yuv4mpegpipe")
    shutil.copy(TINY, "in/picture.mp4")
    run("upscale", "in", "-o", "out", "-s", 1, *FAST)
    assert sorted(tree("out")) == ["camera.mp4", "dim.mp4", "picture.png", "recorder.mp4"]


def test_pictures_and_their_sidecars_do_not_load_ffmpeg():
    def loads_ffmpeg():
        done = subprocess.run(
            [PROGRAM, "detect", "in"], capture_output=True, env={**os.environ, "LD_DEBUG": "files"}
        )
        return b"libavformat" in done.stderr

    square("in/a.jpg")
    Path("in/a.xmp").write_text("<x:xmpmeta/>\n")
    Path("in/desktop.ini").write_text("[.ShellClassInfo]", encoding="utf-16")
    Path("in/.DS_Store").write_bytes(bytes(99))
    assert not loads_ffmpeg()
    pattern_clip("in/b.mp4")
    assert loads_ffmpeg()


def test_degraded_stills_are_fused_but_an_earlier_fusion_is_no_still():
    for number in range(3):
        save(Image.open(TINY).rotate(number), f"sharp/{number}.png")
    run("degrade", "sharp", "--degrade", "box", "-s", 2, "-o", "low")
    for output in ("face.png", "low/one.png", "low/two.png"):
        (record,) = records("fuse", "low", "--box", "8,8,16,16", "--no-prior", "-o", output)
        assert len(record["faces"][0]["fused_frames"]) == 3
