"""The figures that the docs promise, on the held-out data."""

import csv
from functools import cache

import numpy as np
import pytest
from clips import frames_of
from PIL import Image
from support import ASTRONAUT, DATA, HOPPER, needs_data, overlap, pixels, records, run

import facesr

CONDITIONS = ["bicubic", "box", "aliased", "camera", "cctv"]
# Model-labelled astronauts who float sideways or upside down. faces.csv lacks them, so a box on one
# counts neither as found nor as false.
TURNED_FACES = {
    "nasa_expedition_2_crew": [(376, 581, 113, 84), (981, 627, 96, 90)],
    "nasa_expedition_38_crew": [(337, 270, 49, 60)],
    "nasa_sts_131_and_expedition_23_group_portrait": [(535, 442, 78, 67), (952, 294, 88, 69)],
}


@cache
def groups():
    """Each photo, its shrunk twin and its faces' boxes."""
    with (DATA / "groups/faces.csv").open() as file:
        rows = list(csv.DictReader(file))
    photos = []
    for name in sorted({row["file"] for row in rows}):
        photo = np.asarray(Image.open(DATA / "groups" / name).convert("RGB"))
        boxes = [[float(row[key]) for key in "xywh"] for row in rows if row["file"] == name]
        low = facesr.degrade(photo, "box")
        photos.append((photo[: 4 * low.shape[0], : 4 * low.shape[1]], low, boxes))
    return photos


@needs_data
def test_faces_in_shrunk_group_photos_are_found():
    found = false = 0
    for path, (_, low, boxes) in zip(sorted(DATA.glob("groups/*.jpg")), groups(), strict=True):
        detections = [4 * np.array(face.box) for face in facesr.detect(low)]
        matches = np.array([[overlap(a, b) > 0.4 for a in boxes] for b in detections])
        found += matches.any(0).sum()
        strays = np.array(detections)[~matches.any(1)]
        turned = TURNED_FACES.get(path.stem, [])
        false += sum(all(overlap(stray, face) <= 0.4 for face in turned) for stray in strays)
    assert found >= 108
    assert false <= 3


@needs_data
@pytest.mark.parametrize(
    ("method", "least"), [("patch-pairs", 0.65), ("adaboost", 0.5), ("cascade", 1), ("net", 2.1)]
)
def test_faces_in_shrunk_group_photos_gain(method, least):
    upscalers = facesr.Upscaler(method), facesr.Upscaler("bicubic")
    gains = []
    for truth, low, boxes in groups():
        results = [upscaler(low, list_faces=False).image for upscaler in upscalers]
        areas = [
            np.s_[max(0, round(y)) : round(y + h), max(0, round(x)) : round(x + w)]
            for x, y, w, h in boxes
        ]
        scores = np.array(
            [[facesr.score(truth[a], r[a]).psnr for r in results] for a in [np.s_[:], *areas]]
        )
        assert scores[0, 0] >= scores[0, 1]
        gains.extend(scores[1:, 0] - scores[1:, 1])
    assert np.mean(gains) >= least
    assert np.percentile(gains, 5) >= -0.2


@needs_data
def test_held_out_faces():
    found = records(
        "eval", DATA / "test", "--shave", 4, "-m", "bicubic", "-m", "net", "-m", "net-fast"
    )
    scores = {
        m: [r["psnr"] for r in found if r["method"] == m] for m in ("bicubic", "net", "net-fast")
    }
    assert [r["degradation"] for r in found[::3]] == CONDITIONS
    assert scores["bicubic"] == pytest.approx([26.80, 26.81, 26.49, 25.79, 24.21], abs=0.015)
    assert (np.array(scores["net"]) >= [29.35, 29.09, 27.96, 27.62, 25.75]).all()
    assert np.mean(scores["net-fast"]) >= 27.3


def gains_on(folder, kind, scale, method="net"):
    """Over bicubic, for each face of one kind of damage."""
    upscalers = facesr.Upscaler(method, scale=scale), facesr.Upscaler("bicubic", scale=scale)
    aligned = folder == "damaged"
    area = np.s_[4:-4, 4:-4] if aligned else np.s_[128:448, 128:384]
    paths = zip(*(sorted((DATA / folder / name).iterdir()) for name in ("hr", kind)), strict=True)
    truths, lows = zip(*([pixels(path) for path in pair] for pair in paths), strict=True)
    ours, bicubic = (
        [facesr.score(t[area], r.image[area]).psnr for t, r in zip(truths, results, strict=True)]
        for results in (upscaler.batch(lows, aligned) for upscaler in upscalers)
    )
    return np.subtract(ours, bicubic)


SMALL_DAMAGE = ["shake", "defocus", "sharpened", "messenger", "webp", "night", "h264", "h265"]


@needs_data
@pytest.mark.parametrize(
    ("method", "scale", "kinds", "least"),
    [
        ("net", 4, SMALL_DAMAGE, 1.92),
        ("net-fast", 4, SMALL_DAMAGE, 1.2),
        ("net", 1, ["screenshot", "pixelated", "scan", "unfocused", "crushed"], 2.66),
    ],
)
def test_damaged_faces_gain(method, scale, kinds, least):
    gains = np.array([gains_on("damaged", kind, scale, method) for kind in kinds])
    assert gains.mean() >= least
    assert gains.mean(1).min() >= 0.95
    assert (gains < 0).mean() <= 0.02


@needs_data
def test_large_faces_gain_at_their_own_size():
    kinds = ["soft", "unfocused", "screenshot", "scan"]
    gains = [gains_on("large", kind, 1).mean() for kind in kinds]
    assert np.mean(gains) >= 2
    assert min(gains) >= 0.95


@needs_data
def test_fusion_of_compressed_clips():
    gains = []
    for clip in sorted((DATA / "video/moving").iterdir()):
        scores = []
        for options in (["--no-prior"], ["--no-prior", "--length", 1], [], ["--length", 1]):
            run(
                "fuse",
                clip,
                "--frame",
                7,
                "--box",
                "0,0,32,32",
                *options,
                "-o",
                "a.png",
                "--overwrite",
            )
            scores.append(
                facesr.score(
                    pixels(DATA / f"test/hr/{clip.stem}.png"), pixels("a.png"), shave=16
                ).psnr
            )
        gains.append([scores[0] - scores[1], scores[2] - scores[3]])
    assert (np.mean(gains, 0) >= [1.8, 0.75]).all()


@needs_data
def test_fusion_of_people_who_really_move():
    fusers, gains = [facesr.Fuser(prior) for prior in (False, True)], []
    for clip in sorted((DATA / "video/talking").glob("*.mp4")):
        frames = frames_of(clip, (32, 32))
        truths = frames_of(clip.with_name(f"{clip.stem}-truth.mkv"), (128, 128))
        for k in (8, 16, 24, 32):
            shots = frames[k : k + 1], frames[k - 7 : k + 8]
            scores = [
                [facesr.score(truths[k], f(s).image, shave=24).psnr for s in shots] for f in fusers
            ]
            gains.append(np.diff(scores)[:, 0])
    assert (np.mean(gains, 0) >= [2.2, 0.65]).all()


def enlarged_clip(frames, upscaler):
    clip = facesr.ClipUpscaler(upscaler, aligned=True)
    results = [result for k, frame in enumerate(frames) for result in clip.push(frame, k / 25)]
    return [result.image for result in [*results, *clip.finish()]]


@needs_data
def test_steady_faces_gain_on_people_who_really_move():
    upscaler, gains = facesr.Upscaler(), []
    for clip in sorted((DATA / "video/talking").glob("*.mp4")):
        frames = frames_of(clip, (32, 32))
        truths = frames_of(clip.with_name(f"{clip.stem}-truth.mkv"), (128, 128))
        for truth, frame, steady in zip(
            truths, frames, enlarged_clip(frames, upscaler), strict=True
        ):
            alone = upscaler(frame, aligned=True).image
            gains.append(np.diff([facesr.score(truth, r, shave=24).psnr for r in (alone, steady)]))
    assert np.mean(gains) >= 0.2


@needs_data
def test_real_clips_give_one_track_a_person():
    people = {"classroom.gif": 4, "face-demographics-walking.gif": 2, "signer.mkv": 1}
    for name, count in people.items():
        assert len(records("detect", DATA / "video" / name)[0]["faces"]) == count


def test_a_large_scan_gives_the_same_faces_as_crops_of_it():
    scan = Image.new("RGB", (3000, 2000), (90, 100, 110))
    corners = [
        (37 + 290 * column + 7 * row, 23 + 277 * row + 9 * column)
        for row in range(7)
        for column in range(10)
    ]
    for number, corner in enumerate(corners):
        scan.paste(Image.open([ASTRONAUT, HOPPER][number % 2]).resize((72, 76), Image.BOX), corner)
    array = np.asarray(scan)
    whole = [face.box for face in facesr.detect(array)]
    assert len(whole) == len(corners)
    for x, y in corners:
        (face,) = facesr.detect(array[y - 20 : y + 100, x - 20 : x + 100])
        box = np.add(face.box, [x - 20, y - 20, 0, 0])
        assert max(overlap(box, other) for other in whole) > 0.8
