import hashlib
import io
import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import structural_similarity
from support import (
    ASTRONAUT,
    HOPPER,
    PROGRAM,
    ROOT,
    TINY,
    needs_trainer,
    pixels,
    portraits,
    psnr,
    records,
    refusal,
    run,
    save,
    tree,
)


def test_upscale_names_its_result_and_records_what_made_it():
    (record,) = records("upscale", TINY)
    assert record["output"] == "tiny_4x.png"
    assert pixels("tiny_4x.png").shape == (320, 592, 3)
    assert [face["status"] for face in record["faces"]] == ["enhanced"] * 2
    assert record["options"]["method"] == "net"
    files = {"input": TINY, "model": ROOT / "models/net.safetensors", "output": Path("tiny_4x.png")}
    for name, path in files.items():
        assert record[f"{name}_sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()


def test_faces_alone_writes_only_the_crops():
    run("upscale", TINY, "--faces", "faces")
    assert sorted(tree(".")) == ["faces/tiny_00.png", "faces/tiny_01.png"]


def test_boxes_replace_detection():
    (record,) = records("upscale", "--box", "28,16,23,28", "--box", "0,0,3,3", TINY, "-s", 2)
    assert [face["box"] for face in record["faces"]] == [[28, 16, 23, 28], [0, 0, 3, 3]]
    assert [face["status"] for face in record["faces"]] == ["enhanced", "too-small"]
    assert pixels("tiny_2x.png").shape == (160, 296, 3)


def test_standard_input_and_output():
    piped = run("upscale", "-", "-o", "-", input=TINY.read_bytes()).stdout
    run("upscale", TINY, "-o", "file.png")
    assert (pixels(io.BytesIO(piped)) == pixels("file.png")).all()


def test_the_file_does_not_depend_on_the_threads():
    for threads in (1, 3):
        run("upscale", ASTRONAUT, "-o", f"{threads}.png", "--threads", threads)
    assert Path("1.png").read_bytes() == Path("3.png").read_bytes()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["upscale", TINY, "-s", 9], "scale is 9"),
        (["upscale", TINY, "-m", "magic"], "no method 'magic'"),
        (["upscale", TINY, "-m", "baker"], "facesr train PHOTOS -m baker"),
        (["upscale", TINY, "--box", "1,2,3"], "X,Y,W,H"),
        (["upscale", TINY, "--strength", 2], "strength is 2"),
        (["upscale", TINY, "--format", "psd"], "format is 'psd'"),
        (["upscale", TINY, "--format", "jpg", "-o", "a.png"], "names another"),
        (["upscale", TINY, "--json", "-o", "-"], "standard output"),
        (["degrade", TINY, "--degrade", "fog"], "no degradation 'fog'"),
        (["train", TINY, "-m", "bicubic", "-o", "m"], "nothing to train"),
        (["train", TINY, "-m", "ne", "-o", "m", "--rounds", 2], "no option 'rounds'"),
        (["train", TINY, "-m", "ne", "-o", "m", "--size", "95x128"], "multiples of the scale"),
        (["enlarge", TINY], "enlarge"),
    ],
)
def test_bad_usage_gets_one_line_and_writes_nothing(words, cause):
    assert cause in refusal(*words, code=2)
    assert not tree(".")


def test_bad_files_get_one_line_that_names_them():
    model = (ROOT / "models/anr.safetensors").read_bytes()
    Path("cut").write_bytes(model[:-9])
    assert "cut: the model file is damaged: it is cut short" in refusal(
        "upscale", TINY, "--model", "cut"
    )
    assert "tiny.png: this is not a facesr model" in refusal("info", TINY)
    assert "absent.jpg: cannot open it" in refusal("upscale", "absent.jpg")
    assert "cut: it is not a JPEG" in refusal("detect", "cut")


def test_bundled_models_are_plain_safetensors_and_small():
    models = list((ROOT / "models").glob("*.safetensors"))
    assert sum(model.stat().st_size for model in models) < 35e6
    assert (ROOT / "models/cascade.safetensors").stat().st_size <= 8e6
    for model in models:
        data = model.read_bytes()
        (length,) = struct.unpack("<Q", data[:8])
        header = json.loads(data[8 : 8 + length])
        assert all(isinstance(value, str) for value in header.pop("__metadata__").values())
        assert max(entry["data_offsets"][1] for entry in header.values()) == len(data) - 8 - length
        (info,) = records("info", model.stem)
        assert info["licence"] == "Apache-2.0"
        assert "FairFace" in info["data"]


def test_score_matches_scikit_image_and_states_its_protocol():
    truth = np.asarray(Image.open(ASTRONAUT).convert("L").resize((603, 541)))
    noisy = (
        (truth + np.random.default_rng(0).normal(0, 9, truth.shape)).clip(0, 255).astype("uint8")
    )
    (record,) = records(
        "score", save(truth, "a.png"), save(noisy[:540, :600], "b.png"), "--shave", 3
    )
    a, b = truth[3:537, 3:597], noisy[3:537, 3:597]
    expected = structural_similarity(a, b, gaussian_weights=True, use_sample_covariance=False)
    assert record["ssim"] == pytest.approx(expected, abs=2e-5)
    assert record["psnr"] == pytest.approx(psnr(a, b), abs=1e-3)
    assert "3 pixels shaved" in record["protocol"]


def test_score_names_files_without_a_partner():
    portraits("truth", 3)
    portraits("result", 2)
    save(Image.open(TINY), "result/stray.png")
    messages = run("score", "truth", "result", code=1).messages
    assert "truth/02.png: it has no partner" in messages
    assert "result/stray.png: it has no partner" in messages


def test_bicubic_degradation_matches_pillow():
    run("degrade", ASTRONAUT, "--degrade", "bicubic", "-o", "low.png")
    red = Image.open(ASTRONAUT).getchannel("R").convert("F").resize((80, 80), Image.BICUBIC)
    assert np.abs(pixels("low.png")[..., 0] - np.asarray(red).clip(0, 255)).max() <= 0.51


def test_eval_agrees_with_degrade_upscale_and_score():
    portraits("truth", 3, (67, 66))
    run("degrade", "truth", "--degrade", "cctv", "-o", "low")
    run("upscale", "low", "--aligned", "-o", "high")
    separate = sorted(record["psnr"] for record in records("score", "truth", "high"))
    (together,) = records("eval", "truth", "-m", "net", "--degrade", "cctv")
    assert sorted(picture["psnr"] for picture in together["pictures"]) == separate


def test_train_on_photos_is_repeatable_and_explains_what_it_skips():
    for sample in (ASTRONAUT, HOPPER):
        save(Image.open(sample), f"photos/{sample.name}")
    save(Image.new("RGB", (200, 200)), "photos/blank.png")
    Path("photos/broken.jpg").write_bytes(ASTRONAUT.read_bytes()[:3000])
    words = ["train", "photos", "-m", "patch-pairs", "--size", "32x32", "--patch", 3]
    messages = run(*words, "-o", "a").messages
    assert "blank.png: no face" in messages
    assert "broken.jpg: the JPEG file is damaged" in messages
    run(*words, "-o", "b", "--threads", 3)
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert "--overwrite" in refusal(*words, "-o", "a")
    gains = records("eval", ASTRONAUT, "--model", "a", "--photos", "--degrade", "box")[1][
        "face_gain"
    ]
    assert gains["mean"] > 0.3


@needs_trainer
def test_a_network_is_fine_tuned_through_the_same_command():
    portraits("faces", 6)
    words = ["train", "faces", "--aligned", "-m", "net-fast", "--from", "net-fast", "--batch", 4]
    run(*words, "--steps", 60, "--degrade", "cctv", "-o", "tuned")
    assert not Path("tuned.checkpoint").exists()
    (before,) = records("eval", "faces", "-m", "net-fast", "--degrade", "cctv")
    (after,) = records("eval", "faces", "-m", "net-fast", "--model", "tuned")
    assert after["psnr"] > before["psnr"]
    assert "tuned.checkpoint: cannot open" in refusal(*words, "-o", "tuned", "--resume")


def test_align_puts_the_eyes_in_one_place():
    save(Image.open(ASTRONAUT).resize((500, 500)).rotate(12), "photos/a.png")
    save(Image.open(HOPPER), "photos/b.png")
    run("align", "photos", "-o", "crops")
    assert pixels("crops/a_00.png").shape == (128, 96, 3)
    first, second = (record["faces"][0]["landmarks"][:2] for record in records("detect", "crops"))
    assert np.abs(np.subtract(first, second)).max() < 6


@needs_trainer
def test_a_resumed_run_keeps_its_degradation_and_seed():
    portraits("faces", 6)
    words = ["train", "faces", "--aligned", "-m", "net-fast"]
    recipe = ["--channels", 4, "--batch", 8, "--steps", 60, "--degrade", "cctv", "--seed", 7]
    run(*words, *recipe, "-o", "whole")
    # The model cannot be saved over a folder that appears meanwhile, so the checkpoint stays.
    command = [PROGRAM, *map(str, [*words, *recipe, "-o", "cut"])]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as cut:
        cut.stderr.readline()
        Path("cut").mkdir()
        cut.communicate()
    Path("cut").rmdir()
    assert "--degrade cctv" in refusal(*words, "-o", "cut", "--resume", "--degrade", "box", code=2)
    assert "--seed 7" in refusal(*words, "-o", "cut", "--resume", "--seed", 8, code=2)
    run(*words, "-o", "cut", "--resume")
    assert Path("cut").read_bytes() == Path("whole").read_bytes()
