import base64
import io
import multiprocessing
import pickle
import re
import subprocess
import sys
import threading

import numpy as np
import pytest
from clips import clip_of, ffmpeg, frames_of, times_of
from support import ASTRONAUT, ROOT, TINY, pixels, portraits, run, save

import facesr

PHOTO = pixels(TINY)


@pytest.fixture(scope="module")
def upscaler():
    return facesr.Upscaler()


def test_it_gives_what_the_program_gives(upscaler):
    run("upscale", TINY, "-o", "a.png")
    result = upscaler(PHOTO)
    assert (result.image == pixels("a.png")).all()
    assert [face.box for face in result.faces] == [face.box for face in facesr.detect(PHOTO)]
    assert [face.status for face in result.faces] == ["enhanced"] * 2


@pytest.mark.parametrize(("dtype", "white"), [("u2", 65535), (">u2", 65535), ("f4", 1), ("f8", 1)])
def test_types_are_kept_and_mean_the_same(upscaler, dtype, white):
    result = upscaler((PHOTO / 255 * white + (0.5 if white > 1 else 0)).astype(dtype)).image
    assert result.dtype == np.dtype(dtype).newbyteorder("=")
    assert np.abs(result / white * 255 - upscaler(PHOTO).image).max() < 1.5


def test_shapes_and_strides(upscaler):
    for view in (
        PHOTO[..., 0],
        PHOTO[..., :1],
        PHOTO[::-2, ::3, ::-1],
        PHOTO.transpose(1, 0, 2),
        np.broadcast_to(PHOTO[:1, :, :1], (5, 148, 4)),
    ):
        result = upscaler(view).image
        assert result.shape == (4 * view.shape[0], 4 * view.shape[1], *view.shape[2:])
        assert (result == upscaler(view.copy()).image).all()


@pytest.mark.parametrize(
    ("image", "error", "words"),
    [
        ("photo.png", TypeError, "not str"),
        (PHOTO.astype("int64"), TypeError, "not int64"),
        (PHOTO.transpose(2, 0, 1), ValueError, r"not \(3, 80, 148\)"),
        (PHOTO[:0], ValueError, r"not \(0, 148, 3\)"),
        (PHOTO.astype("f4"), ValueError, "from 0 to 1"),
        (np.full((4, 4), np.nan), ValueError, "finite"),
    ],
)
def test_wrong_input_raises_a_clear_error(upscaler, image, error, words):
    with pytest.raises(error, match=words):
        upscaler(image)


def test_errors_have_a_code_and_can_be_pickled():
    with pytest.raises(facesr.Error, match=r"tiny\.png") as caught:
        facesr.Upscaler(model=TINY)
    assert pickle.loads(pickle.dumps(caught.value)).code == "bad_model"


def test_batch_reports_progress_and_can_be_cancelled(upscaler):
    crops = [PHOTO[i : i + 32, 28:52] for i in range(8)]
    heard = []
    results = upscaler.batch(iter(crops), True, progress=lambda _, done: heard.append(done))
    assert heard == [i / 8 for i in range(9)]
    assert all(
        (r.image == upscaler(c, True).image).all() for r, c in zip(results, crops, strict=True)
    )
    with pytest.raises(facesr.Error, match="cancelled"):
        upscaler.batch(crops, True, progress=lambda _, done: done < 0.5)
    with pytest.raises(ZeroDivisionError):
        upscaler.batch(crops, True, progress=lambda _, done: 1 / (done - 0.5))


def test_other_threads_run_during_a_call():
    # While the GIL is held, no thread can see the flag raised.
    upscaler, inside, seen = facesr.Upscaler(threads=1), [False], threading.Event()
    image = pixels(ASTRONAUT)
    stop = threading.Event()

    def watch():
        while not stop.wait(0.001):
            if inside[0]:
                seen.set()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    watcher = threading.Thread(target=watch)
    watcher.start()
    inside[0] = True
    upscaler(image)
    inside[0] = False
    stop.set()
    watcher.join()
    sys.setswitchinterval(interval)
    assert seen.is_set()


def test_a_trained_upscaler_survives_pickling_without_its_file(tmp_path):
    faces = [pixels(path) for path in sorted(portraits(tmp_path / "faces", 20).iterdir())]
    training = facesr.train(
        [*faces, PHOTO], "lcr", aligned=True, degradation="box", relative_ridge=1e-5
    )
    assert list(training.skipped) == [20]
    assert training.model.info.options["relative-ridge"] == "1e-05"
    training.model.save("m")
    upscaler = facesr.Upscaler(model="m")
    (tmp_path / "m").unlink()
    low = facesr.degrade(faces[0], "box")
    result = pickle.loads(pickle.dumps(upscaler))(low, aligned=True).image
    assert (result == upscaler(low, aligned=True).image).all()
    assert facesr.score(faces[0], result).psnr > 35


def test_it_works_after_a_fork(upscaler):
    expected = upscaler(PHOTO).image

    def child():
        assert (upscaler(PHOTO).image == expected).all()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_boxes_may_be_faces_an_array_or_nothing(upscaler):
    faces, expected = facesr.detect(PHOTO), upscaler(PHOTO).image
    for boxes in (faces, np.array([face.box for face in faces])):
        assert (upscaler(PHOTO, boxes=boxes).image == expected).all()
    for boxes in ([], np.empty((0, 4))):
        result = upscaler(PHOTO, boxes=boxes)
        assert result.faces == []
        assert (result.image == facesr.Upscaler("net-fast")(PHOTO).image).all()
    with pytest.raises(TypeError, match=r"^boxes must be a list of faces, or of \(x, y"):
        upscaler(PHOTO, boxes=faces[0].box)


def test_a_batch_takes_boxes_for_all_pictures_or_for_each(upscaler):
    def counts(boxes):
        return [len(result.faces) for result in upscaler.batch([PHOTO] * 4, boxes=boxes)]

    box = (28, 16, 23, 28)
    assert counts([box] * 3) == [3] * 4
    assert counts([]) == [0] * 4
    assert counts([[box] * 4, [], None, facesr.detect(PHOTO)[:1]]) == [4, 0, 2, 1]
    with pytest.raises(ValueError, match="4 pictures, but boxes for 2"):
        counts([[box], [box]])


@pytest.mark.parametrize("bad", [PHOTO[:0], None, np.full((4, 4), np.nan)])
def test_a_batch_names_its_bad_picture(upscaler, bad):
    with pytest.raises((TypeError, ValueError), match=r"^picture 1: "):
        upscaler.batch([PHOTO, bad], aligned=True)


def test_results_show_themselves_in_a_notebook(upscaler):
    def shown(result):
        found = re.findall(r"base64,([^\"]+)", result._repr_html_())
        return [pixels(io.BytesIO(base64.b64decode(data))) for data in found]

    result = upscaler(PHOTO, crops=True)
    assert "2 enhanced" in result._repr_html_()
    for picture, expected in zip(shown(result), [result.image, *result.crops], strict=True):
        assert (picture == expected).all()
    (wide,) = shown(facesr.Upscaler("nearest", scale=1)(np.full((5, 3301), 0.2)))
    assert wide.shape == (2, 1101)
    assert (wide == 51).all()


def test_a_clip_in_memory_is_tracked_and_enlarged_as_by_the_program(upscaler):
    frames = [PHOTO[:, i : i + 136] for i in range(7)]
    for number, frame in enumerate(frames):
        save(frame, f"stills/{number}.png")
    ffmpeg("-i stills/%d.png -c:v ffv1 -pix_fmt bgr0 in.mkv")
    run("upscale", "in.mkv", "--lossless", "-o", "out.mkv")

    clip, tracker = facesr.ClipUpscaler(upscaler), facesr.Tracker()
    results = [done for i, frame in enumerate(frames) for done in clip.push(frame, i / 25)]
    results += clip.finish()
    assert (
        np.array([result.image for result in results]) == frames_of("out.mkv", (544, 320))
    ).all()
    for frame, result in zip(frames, results, strict=True):
        faces = tracker(frame, result.seconds)
        assert [face.track for face in faces] == [0, 1]
        assert [face.box for face in faces] == [face.box for face in result.faces]


def test_the_clip_example_keeps_every_frame():
    words = [sys.executable, ROOT / "examples/enlarge_clip.py", clip_of("in.mp4"), "out.mp4"]
    assert subprocess.check_output(words).startswith(b"2 faces")
    assert times_of("out.mp4") == pytest.approx(times_of("in.mp4"), abs=1e-3)
    assert len(frames_of("out.mp4", (296, 160))) == 10
