import numpy as np
import pytest
from PIL import Image, ImageFilter
from scipy import ndimage
from support import ASTRONAUT, HOPPER

import facesr

SHIFTS = [(0.9 * k, 0.55 * k + k % 3) for k in range(-7, 8)]
SHIFTS[7] = (0, 0)


def sharp(path=ASTRONAUT, shift=(0, 0)):
    x, y = (79 if path == ASTRONAUT else 52) - 1.25 * shift[0], 36 - 1.25 * shift[1]
    return Image.open(path).resize((128, 128), Image.LANCZOS, (x, y, x + 160, y + 160))


def blurred(path=ASTRONAUT):
    return [np.asarray(sharp(path, s).filter(ImageFilter.GaussianBlur(1.2))) for s in SHIFTS]


def film(path=ASTRONAUT):
    return recorded(blurred(path))


def recorded(scenes):
    random = np.random.default_rng(0)
    frames = np.reshape(scenes, (15, 32, 4, 32, 4, 3)).mean((2, 4))
    return list((frames + random.normal(0, 3, frames.shape)).clip(0, 255).round().astype("uint8"))


def quality(fusion):
    return facesr.score(np.asarray(sharp()), fusion.image, shave=16).psnr


@pytest.fixture(params=[True, False], ids=["prior", "no-prior"])
def fuse(request):
    return facesr.Fuser(prior=request.param)


def test_moving_frames_are_registered_and_beat_one_frame(fuse):
    frames = film()
    fusion = fuse(frames)
    assert np.abs(np.array([frame.shift for frame in fusion.frames]) * 4 - SHIFTS).max() < 0.4
    assert fusion.blur == pytest.approx(1.2, abs=0.5)
    assert fusion.noise == pytest.approx(2, abs=1)
    assert quality(fusion) > quality(fuse(frames[7:8])) + 1


@pytest.mark.parametrize("prior", [True, False])
def test_threads_change_nothing(prior):
    one, three = (facesr.Fuser(prior, threads)(film()).image for threads in (1, 3))
    assert (one == three).all()


@pytest.mark.parametrize("prior", [True, False])
@pytest.mark.parametrize("scale", [1, 2, 3, 8])
def test_every_scale_gains_in_colour_too(prior, scale):
    fuse, frames = facesr.Fuser(prior, scale=scale), film()
    truth = np.asarray(sharp().resize((32 * scale,) * 2, Image.LANCZOS), float)
    fused, single = (fuse(shot).image - truth for shot in (frames, frames[7:8]))
    assert fused.std() < single.std()
    if prior:
        assert np.diff(fused).std() < np.diff(single).std()


def test_a_fast_face_is_found_in_every_frame():
    scene = np.asarray(Image.open(ASTRONAUT).reduce(4))
    frames = [np.roll(scene, 7 * k, 1) + np.uint8(k % 2) for k in range(-2, 3)]
    fusion = facesr.Fuser(prior=False)(frames, box=(26, 14, 28, 32))
    assert [frame.shift[0] for frame in fusion.frames] == pytest.approx(range(-14, 15, 7), abs=0.1)


def test_a_face_that_bends_still_gains(fuse):
    frames = []
    for k, frame in enumerate(blurred(), -7):
        rows, columns = np.mgrid[:128, :128]
        bent = [rows + 0.4 * k * np.sin(columns / 14), columns + 0.4 * k * np.sin(rows / 14)]
        planes = [ndimage.map_coordinates(frame[..., c], bent, mode="nearest") for c in range(3)]
        frames.append(np.dstack(planes))
    frames = recorded(frames)
    assert quality(fuse(frames)) > quality(fuse(frames[7:8])) + 0.8


def test_identical_frames_give_exactly_one_frames_result(fuse):
    frame = film()[7]
    fusion = fuse([frame] * 15)
    assert not fusion.frames_helped
    assert (fusion.image == fuse([frame]).image).all()


@pytest.mark.parametrize("kept", [1, 5])
def test_a_swapped_face_is_rejected(fuse, kept):
    frames = film(HOPPER)
    frames[8 - kept : 8] = film()[8 - kept : 8]
    fusion = fuse(frames)
    assert sum(frame.weight > 0 for frame in fusion.frames) == kept
    assert quality(fusion) >= quality(fuse(frames[7:8]))


@pytest.mark.parametrize("cover", [np.s_[10:15, 8:24], np.s_[:, :14]])
def test_a_cover_leaves_no_ghost(fuse, cover):
    frames = film()
    for frame in frames[8:]:
        frame[cover] = 20
    fusion, single = fuse(frames), fuse(frames[7:8])
    assert quality(fusion) >= quality(single)
    uncovered = fuse(film()).image.astype(float)
    blocks = (fusion.image - uncovered).reshape(16, 8, 16, 8, 3).mean((1, 3, 4))
    assert np.abs(blocks).max() < 6


def test_frames_must_match(fuse):
    with pytest.raises(facesr.Error, match="frame 0 is 32x30"):
        fuse([film()[0][:30], film()[1]])
    with pytest.raises(ValueError, match="no frames"):
        fuse([])
