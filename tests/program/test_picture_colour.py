"""A result shows the colours that its input showed."""

import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import FORMATS, SRGB, chunk, copied, encoded, ffmpeg, png_with, shown, tagged, written
from PIL import Image
from support import refusal, save, tags

STORED = np.array([200, 90, 60])
PATCH = Image.new("RGB", (64, 64), tuple(STORED))
P3_CORNERS = [0.680, 0.320, 0.265, 0.690, 0.150, 0.060]
P3_TO_SRGB = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])
ADOBE_TO_SRGB = np.array([[1.3983, -0.3983, 0], [0, 1, 0], [0, -0.0429, 1.0429]])


def srgb_of(light):
    return 255 * (1.055 * light ** (1 / 2.4) - 0.055)


FROM_LINEAR = srgb_of(STORED / 255)
FROM_P3 = srgb_of(P3_TO_SRGB @ ((STORED / 255 + 0.055) / 1.055) ** 2.4)
LINEAR = chunk(b"gAMA", struct.pack(">I", 100000))
P3_CHUNK = chunk(b"cHRM", struct.pack(">8I", 31270, 32900, *(round(c * 1e5) for c in P3_CORNERS)))


def avif(primaries, transfer):
    tags = f"setparams=color_primaries={primaries}:color_trc={transfer}"
    colours = ["-vf", tags, "-colorspace", "smpte170m"]
    return ffmpeg("-i", save(PATCH, "p.png"), "-pix_fmt", "yuv444p", *colours, "-crf", 0, "in.avif")


def p3_tiff():
    fractions = [part for corner in P3_CORNERS for part in (round(corner * 1000), 1000)]
    tifffile.imwrite("in.tif", np.asarray(PATCH), extratags=[(319, 5, 6, fractions)])
    return "in.tif"


def adobe_jpeg():
    return tagged(save(PATCH, "in.jpg", quality=98), "ColorSpace#=65535", "InteropIndex#=R03")


def bmp_with_profile():
    profile = Image.open(copied(png_with(PATCH, P3_CHUNK))).info["icc_profile"]
    plain = encoded(PATCH, "BMP")
    pixels = plain[54:]
    header = struct.pack("<I", 124) + plain[18:54] + bytes(16) + b"DEBM" + bytes(52)
    header += struct.pack("<3I", 124 + len(pixels), len(profile), 0)
    start = b"BM" + struct.pack("<3I", 138 + len(pixels) + len(profile), 0, 138)
    return written("in.bmp", start + header + pixels + profile)


TAGGED = {
    "gAMA": (lambda: png_with(PATCH, LINEAR), FROM_LINEAR),
    "cHRM": (lambda: png_with(PATCH, P3_CHUNK), FROM_P3),
    "cICP": (lambda: png_with(PATCH, chunk(b"cICP", bytes([12, 13, 0, 1])) + LINEAR), FROM_P3),
    "narrow": (
        lambda: png_with(PATCH, chunk(b"cICP", bytes([1, 13, 0, 0]))),
        (STORED - 16) * 255 / 219,
    ),
    "sRGB": (lambda: png_with(PATCH, chunk(b"sRGB", b"\0") + LINEAR), STORED),
    "nclx": (lambda: avif("smpte432", "iec61966-2-1"), FROM_P3),
    "TIFF": (p3_tiff, FROM_P3),
    "BMP": (bmp_with_profile, FROM_P3),
    "EXIF": (adobe_jpeg, srgb_of(ADOBE_TO_SRGB @ (STORED / 255) ** 2.2)),
}


@pytest.mark.parametrize("kind", TAGGED)
def test_each_way_of_stating_colours_is_honoured(kind):
    make, expected = TAGGED[kind]
    assert shown(copied(make())) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("extension", FORMATS)
def test_each_format_shows_the_inputs_tones(extension, mode):
    image = PATCH.convert(mode)
    expected = srgb_of(np.asarray(image.convert("RGB"))[0, 0] / 255)
    assert shown(copied(png_with(image, LINEAR), f"a.{extension}")) == pytest.approx(
        expected, abs=3
    )


def test_a_png_repeats_its_own_chunks_and_the_usual_gamma_needs_no_profile():
    assert LINEAR + P3_CHUNK in Path(copied(png_with(PATCH, LINEAR + P3_CHUNK))).read_bytes()
    usual = chunk(b"gAMA", struct.pack(">I", 45455))
    assert "icc_profile" not in Image.open(copied(png_with(PATCH, usual), "a.jpg")).info


def test_a_made_profile_does_not_record_the_time():
    found = tags(copied(png_with(PATCH, LINEAR)))
    assert not found["ICC-header:ProfileDateTime"].startswith(time.strftime("%Y"))


@pytest.mark.parametrize(("code", "name"), [(16, "smpte2084"), (18, "arib-std-b67")])
def test_hdr_is_refused(code, name):
    assert "HDR" in refusal("upscale", png_with(PATCH, chunk(b"cICP", bytes([9, code, 0, 1]))))
    assert "HDR" in refusal("upscale", avif("bt2020", name))


def test_words_in_a_file_are_not_taken_for_its_structure():
    words = b"Comment\0\0\0\0\x08acTL\0\0\0\x09 cICP\x09\x10\0\x01"
    assert (shown(copied(png_with(PATCH, chunk(b"tEXt", words)))) == STORED).all()
    photo = tagged(copied("in.png", "a.avif"), "Artist=colrnclx\1\t\1\x10")
    assert shown(photo) == pytest.approx(STORED, abs=3)


def test_a_grey_result_never_has_an_rgb_profile():
    grey = Image.new("L", (16, 16), 60)
    assert (
        "icc_profile"
        not in Image.open(copied(save(grey, "a.jpg", icc_profile=SRGB.tobytes()))).info
    )
    linear = Image.open(copied(png_with(PATCH, LINEAR))).info["icc_profile"]
    result = copied(save(grey, "b.jpg", icc_profile=linear))
    assert Image.open(result).info["icc_profile"][16:20] == b"GRAY"
    assert shown(result) == pytest.approx(srgb_of(60 / 255), abs=1.5)
    report = subprocess.check_output(["exiftool", "-validate", "-s3", result])
    assert report.strip() == b"OK"


def test_a_broken_profile_is_left_out():
    result = copied(save(PATCH, "a.jpg", icc_profile=b"not a profile" * 20))
    assert "icc_profile" not in Image.open(result).info
