import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from pictures import COPY, FORMATS, chunk, copied
from PIL import Image, ImageCms, ImageOps
from support import (
    ASTRONAUT,
    DATA,
    TINY,
    needs_data,
    pixels,
    psnr,
    records,
    refusal,
    run,
    save,
    tags,
)

BEYOND_PILLOW = ["hpredict_cmyk.tiff", "rgb32f_color.tiff", "paris_icc_exif_xmp.png"]


@pytest.mark.parametrize("extension", FORMATS)
def test_each_format_is_written_known_by_content_and_refused_when_cut_short(extension):
    data = Path(copied(ASTRONAUT, f"a.{extension}")).read_bytes()
    Path("misnamed.txt").write_bytes(data)
    assert psnr(pixels(copied("misnamed.txt")), pixels(ASTRONAUT)) > 30
    Path("cut").write_bytes(data[: len(data) * 2 // 3])
    assert "cut: the" in refusal("upscale", "cut", "-o", "cut.png")
    assert not Path("cut.png").exists()


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_png_keeps_every_sample_across_its_strips(mode):
    noise = (
        np.random.default_rng(0).integers(16, 256, (700, 900, len(mode)), dtype="uint8").squeeze()
    )
    assert (pixels(copied(save(noise, "a.png"))) == noise).all()


@pytest.mark.parametrize("extension", ["png", "tif", "pgm"])
def test_sixteen_bits_stay_exact(extension):
    deep = np.random.default_rng(0).integers(0, 65536, (9, 11), dtype="uint16")
    assert (pixels(copied(copied(save(deep, "a.png"), f"b.{extension}"))) == deep).all()


def test_a_pgm_is_scaled_by_its_own_white():
    Path("a.pgm").write_bytes(b"P5\n# ten bits\n2 1\n1023\n" + struct.pack(">2H", 0, 1023))
    assert pixels(copied("a.pgm")).tolist() == [[0, 65535]]


def test_what_a_format_cannot_hold_is_converted_and_said():
    save(np.full((8, 8), 51400, "uint16"), "deep.png")
    assert "8 bits" in run("upscale", "deep.png", *COPY, "-o", "a.jpg").messages
    assert (pixels("a.jpg") == 200).all()
    save(Image.new("RGBA", (8, 8), (0, 0, 0, 51)), "clear.png")
    assert "over white" in run("upscale", "clear.png", *COPY, "-o", "b.jpg").messages
    assert (pixels("b.jpg") == 204).all()


def test_the_eight_orientations_give_the_same_picture_and_faces():
    undo = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
    undo |= {6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}
    save(Image.open(TINY), "in/1.webp", lossless=True)
    for orientation, turn in undo.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        turned = Image.open(TINY).transpose(Image.Transpose[turn])
        save(
            turned,
            f"in/{orientation}.{'png' if orientation % 2 else 'webp'}",
            exif=exif,
            lossless=True,
        )
    first, *others = records("upscale", "in", "-o", "out", "--keep-metadata")
    assert len(others) == 7
    for record in others:
        assert record["faces"] == first["faces"]
        upright = ImageOps.exif_transpose(Image.open(record["output"]))
        assert (np.asarray(upright) == pixels(first["output"])).all()


def test_progressive_and_cmyk_jpegs():
    picture = Image.open(ASTRONAUT)
    assert (pixels(copied(save(picture, "p.jpg", progressive=True))) == pixels("p.jpg")).all()
    red = pixels(copied(save(Image.new("CMYK", (16, 16), (0, 255, 255, 0)), "c.jpg")))[8, 8]
    assert red[0] > 200 and max(red[1:]) < 70


@pytest.fixture
def tagged_photo():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save(Image.open(TINY), "photo.jpg", icc_profile=profile, dpi=(300, 300))
    save(Image.new("RGB", (8, 8)), "thumb.jpg")
    fields = [
        "Artist=Zoë <& Co>",
        "DateTimeOriginal=1999:07:23 04:31:00",
        "IPTC:CopyrightNotice=Ours",
    ]
    fields += ["XMP:Credit=Agency", "GPSLatitude=28.6", "XMP:GPSLongitude=80.6", "XMP:City=Cocoa"]
    fields += ["IPTC:City=Cocoa", "ThumbnailImage<=thumb.jpg"]
    subprocess.run(["exiftool", "-q", *[f"-{field}" for field in fields], "photo.jpg"], check=True)
    return "photo.jpg"


@pytest.mark.parametrize("extension", FORMATS[:6])
def test_profile_date_and_credit_are_kept_but_not_location(tagged_photo, extension):
    found = tags(copied(tagged_photo, f"a.{extension}"))
    assert found["XMP-dc:Creator"] == "Zoë <& Co>"
    assert found["XMP-dc:Rights"] == "Ours"
    assert found["XMP-photoshop:Credit"] == "Agency"
    assert found["XMP-exif:DateTimeOriginal"] == "1999:07:23 04:31:00"
    assert found["ExifIFD:DateTimeOriginal"] == "1999:07:23 04:31:00"
    assert "sRGB" in found["ICC_Profile:ProfileDescription"]
    assert not [key for key in found if any(word in key for word in ("GPS", "City", "Thumbnail"))]


@pytest.mark.parametrize("extension", ["png", "jpg"])
def test_location_is_kept_when_asked_for(tagged_photo, extension):
    found = tags(copied(tagged_photo, f"a.{extension}", "--keep-metadata"))
    assert {"GPS:GPSLatitude", "XMP-photoshop:City", "IFD1:ThumbnailImage"} <= found.keys()


def test_a_tiffs_own_credit_and_print_size_are_kept():
    save(Image.open(TINY), "scan.tif", artist="Archive", dpi=(300, 300))
    run("upscale", "scan.tif", "-m", "bicubic", "-o", "a.png")
    assert tags("a.png")["XMP-dc:Creator"] == "Archive"
    assert Image.open("a.png").info["dpi"][0] == pytest.approx(1200, abs=0.1)


@pytest.mark.parametrize("extension", ["tif", "webp", "png"])
def test_several_pages_are_never_cut_silently(extension):
    pages = [Image.new("L", (8, 8), tone) for tone in (10, 200)]
    name = save(pages[0], f"a.{extension}", save_all=True, append_images=pages[1:], lossless=True)
    assert "--page" in refusal("upscale", name)
    page = 0 if extension == "png" else 1
    assert pixels(copied(name, "copy.png", "--page", page)).flat[0] == (10, 200)[page]


@pytest.mark.parametrize(
    "name", ["a b.png", "scan[1].png", "фото 写真.png", "-dash.png", "\udcff.png"]
)
def test_any_name_works(name):
    save(Image.new("RGB", (1, 1), (9, 99, 199)), f"in/{name}")
    records("upscale", f"in/{name}", "-o", "out")
    assert np.abs(pixels(f"out/{name}") - np.array([9, 99, 199])).max() == 0


def test_limits_are_checked_from_the_header():
    def claiming(width, height):
        header = chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0))
        Path("a.png").write_bytes(
            b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"0"))
        )
        return "a.png"

    assert "500 megapixels" in refusal("upscale", claiming(30000, 30000))
    assert "write PNG or TIFF" in refusal("upscale", claiming(5000, 10), "--format", "webp")


@needs_data
def test_public_samples_decode_as_pillow_does_or_are_clearly_refused():
    found = records("upscale", DATA / "formats", *COPY, "-o", "out", code=1)
    refused = {Path(r["input"]).name: r["error"] for r in found if r["status"] == "failed"}
    causes = dict.fromkeys(["anim.webp", "multipage.tiff", "zPug_3.heic"], "--page")
    causes |= {"colors_hdr_p3.avif": "HDR", "tiff_tiled_planar_16bit_RGB.tiff": "rare kind"}
    assert refused.keys() == causes.keys()
    assert all(causes[name] in error for name, error in refused.items())
    compared = 0
    for record in found:
        source = Path(record["input"])
        beyond_pillow = source.suffix in (".heif", ".avif") or source.name in BEYOND_PILLOW
        if record["status"] == "failed" or beyond_pillow:
            continue
        theirs, ours = ImageOps.exif_transpose(Image.open(source)), Image.open(record["output"])
        assert ours.size == theirs.size, source
        if theirs.mode == "CMYK" or "I" in theirs.mode + ours.mode:
            continue
        a, b = (np.asarray(image.convert("RGBA"), int) for image in (theirs, ours))
        visible = (a[..., 3] > 16) & (b[..., 3] > 16)
        assert visible.any() and np.abs(a - b)[visible].mean() < 1.5, source
        compared += 1
    assert compared > 180
