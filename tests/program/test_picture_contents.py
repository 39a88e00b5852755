"""What a picture file holds: damage, further pictures, and things that are no picture."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import COPY, copied, encoded, face, ffmpeg, png_with, segment, with_xmp, written, xmp
from PIL import Image
from support import PROGRAM, pixels, psnr, records, refusal, run, save, tags


def jpeg(**options):
    return encoded(face((256, 192)), "JPEG", **options)


def overwritten(data, filling):
    middle = len(data) // 2
    return data[:middle] + filling + data[middle + len(filling) :]


def without_restart(data):
    return data.replace(b"\xff\xd3", b"", 1)


DAMAGED = {
    "zeros": lambda: overwritten(jpeg(), bytes(1024)),
    "zeros that end it early": lambda: overwritten(jpeg(quality=100), bytes(2048)),
    "zeros, progressive": lambda: overwritten(jpeg(progressive=True), bytes(1024)),
    "zeros up to the end marker": lambda: jpeg(quality=100)[:-9000] + bytes(9000) + b"\xff\xd9",
    "zeros to the end": lambda: jpeg(quality=100)[:-9000] + bytes(9000),
    "half with an end marker": lambda: jpeg()[:4000] + b"\xff\xd9",
    "the last blocks lost": lambda: jpeg()[:-40] + b"\xff\xd9",
    "cut between scans": lambda: jpeg(progressive=True).rpartition(b"\xff\xda")[0],
    "a restart lost": lambda: without_restart(jpeg(restart_marker_rows=1)),
    "after stray bytes": lambda: jpeg()[:20] + b"ab" + jpeg()[20:4000] + b"\xff\xd9",
    "cmyk": lambda: encoded(face().convert("CMYK"), "JPEG")[:-600] + b"\xff\xd9",
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_a_jpeg_with_lost_pixels_is_refused(kind):
    assert "damaged" in refusal("upscale", written("a.jpg", DAMAGED[kind]()), *COPY, "-o", "a.png")
    assert not Path("a.png").exists()


IRREGULAR = {
    "bytes between segments": lambda data: data[:20] + b"ab" + data[20:],
    "padding before the end": lambda data: data[:-2] + bytes(300) + data[-2:],
    "text before the end": lambda data: data[:-2] + b"left over " * 20 + data[-2:],
    "no end marker": lambda data: data[:-2],
    "padding and no end marker": lambda data: data[:-2] + bytes(300),
    "a trailer": lambda data: data + bytes(range(256)),
    "an appended preview": lambda data: data + encoded(face(), "JPEG"),
    "a future version": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\3"),
    "zeros for scan limits": lambda data: data.replace(b"\x03\x11\0\x3f\0", b"\x03\x11\0\0\0"),
}


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("kind", IRREGULAR)
def test_a_jpeg_with_all_its_pixels_passes(kind, progressive):
    sound = written("sound.jpg", jpeg(progressive=progressive))
    odd = written("odd.jpg", IRREGULAR[kind](Path(sound).read_bytes()))
    assert (pixels(copied(odd)) == pixels(sound)).all()


def test_a_png_chunk_longer_than_its_file_is_refused_unread():
    name = png_with(face(), b"\x7f\xff\xff\xfftEXt")
    assert "ends before its pixels" in refusal("upscale", name)


def multi_picture(first, second, kind):
    def index(length):
        entries = struct.pack("<4I", 0x030000, length, 0, 0)
        entries += struct.pack("<4I", kind, len(second), length - 10, 0)
        directory = struct.pack("<IHHHIII", 8, 1, 0xB002, 7, 32, 26, 0)
        return segment(0xE2, b"MPF\0II*\0" + directory + entries)

    return written("a.jpg", first[:2] + index(len(first) + len(index(10))) + first[2:] + second)


@pytest.mark.parametrize("kind", [0x020002, 0])
def test_a_stereo_pair_has_two_pages(kind):
    left, right = (encoded(Image.new("RGB", (32, 24), (tone,) * 3), "JPEG") for tone in (10, 200))
    name = multi_picture(left, right, kind)
    assert "2 pages" in refusal("upscale", name)
    assert [pixels(copied(name, "b.png", "--page", n)).flat[0] for n in (0, 1)] == [10, 200]


GAIN_MAP = xmp('xmlns:g="http://ns.adobe.com/hdr-gain-map/1.0/" g:Version="1.0"')


@pytest.mark.parametrize(
    ("second", "kind"),
    [
        (encoded(face(), "JPEG"), 0x010001),
        (encoded(face().convert("L"), "JPEG"), 0),
        (encoded(face((48, 40)), "JPEG"), 0),
        (with_xmp(encoded(face(), "JPEG"), GAIN_MAP), 0),
        (b"", 0x020002),
    ],
    ids=["preview", "depth", "small map", "full-size gain map", "removed by an editor"],
)
def test_a_phones_maps_and_previews_are_not_pages(second, kind):
    name = multi_picture(encoded(face(), "JPEG"), second, kind)
    assert psnr(pixels(copied(name)), np.asarray(face())) > 28


def test_motion_jpeg_gives_a_frame_with_page():
    frames = [encoded(Image.new("L", (32, 24), tone), "JPEG") for tone in (10, 100, 200)]
    name = written("a.jpg", b"\0\0".join(frames))
    assert "3 pages" in refusal("degrade", name, "--degrade", "box")
    assert pixels(copied(name, "b.png", "--page", 2)).flat[0] == 200


def test_an_animated_avif_is_not_cut_silently():
    name = ffmpeg("-f", "lavfi", "-i", "testsrc=64x48:d=0.3:r=10", "-cpu-used", 8, "a.avif")
    assert "3 frames" in refusal("upscale", name)
    assert "--page 0" in refusal("upscale", name, "--page", 1)
    assert pixels(copied(name, "b.png", "--page", 0)).shape == (48, 64, 3)


@pytest.mark.parametrize("marks", [[(50706, "B", 4, (1, 4, 0, 0))], []], ids=["dng", "nef"])
def test_camera_raw_is_refused_with_advice(marks):
    with tifffile.TiffWriter("a.raw") as file:
        file.write(np.asarray(face()), subfiletype=1, subifds=1, extratags=marks)
        file.write(np.zeros((128, 128), "uint16"), photometric="cfa")
    assert "camera raw file; export a TIFF" in refusal("upscale", "a.raw")


@pytest.mark.parametrize("start", [b"FUJIFILMCCD-RAW 0201", b"\0\0\0\x18ftypcrx ", b"IIU\0\x18"])
def test_raw_in_a_makers_own_container_is_refused_too(start):
    assert "camera raw" in refusal("upscale", written("a.raw", start + bytes(64) + jpeg()))


def test_a_tiffs_preview_is_not_a_page():
    with tifffile.TiffWriter("a.tif") as file:
        file.write(np.asarray(face((12, 10))), subfiletype=1)
        file.write(np.asarray(face()))
    assert (pixels(copied("a.tif")) == face()).all()


@pytest.mark.parametrize("extras", [[0], [2], [0, 2], [0, 0, 0]], ids=str)
@pytest.mark.parametrize("order", "<>")
def test_only_a_channel_marked_as_alpha_is_alpha(extras, order):
    planes = [np.full((80, 96), 100 * kind, "uint8") for kind in extras]
    tifffile.imwrite(
        "a.tif",
        np.dstack([face(), *planes]),
        photometric="rgb",
        extrasamples=extras,
        byteorder=order,
    )
    expected = np.dstack([face(), *(plane for plane in planes if plane.any())])
    assert np.array_equal(pixels(copied("a.tif")), expected)


@pytest.mark.parametrize(
    "data",
    [
        b"P2\r# a comment\r3 1\r255\r255 0 255\r",
        b"P5\r# a comment\r3 1\r255\r\xff\0\xff",
        b"P5\r\n3 1\r\n255\r\n\xff\0\xff",
        b"P5#c\n3#c\n1 15 \x0f\0\x0f",
        b"P1 3 1 010",
        b"P4 3 1 \x40",
    ],
)
def test_pnm_is_read_with_any_line_ends(data):
    assert pixels(copied(written("a.pgm", data))).tolist() == [[255, 0, 255]]


@pytest.mark.parametrize("data", [b"P2 2 2 255 1 2 3", b"P2 2 1 255 1 x", b"P5 0 1 255 a", b"P6 9"])
def test_a_pnm_that_lacks_pixels_is_refused(data):
    assert "damaged" in refusal("upscale", written("a.pgm", data))


def test_pnm_pictures_end_to_end_are_pages():
    name = written("a.pgm", b"P5 1 1 255 \x10P5 1 1 255 \x20")
    assert "2 pages" in refusal("upscale", name)
    assert pixels(copied(name, "b.png", "--page", 1)).tolist() == [[0x20]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<svg xmlns="http://www.w3.org/2000/svg"><image href="other.png"/></svg>', "SVG"),
        (b"push graphic-context\nviewbox 0 0 9 9\nimage over 0,0 0,0 'other.png'\n", "not a"),
    ],
    ids=["svg", "mvg"],
)
def test_a_drawing_that_names_another_file_is_not_drawn(data, cause):
    save(face(), "other.png")
    assert cause in refusal("upscale", written("a.png", data), "-o", "b.png")


def test_text_that_starts_like_a_picture_is_passed_over():
    save(face(), "in/a.png")
    written("in/notes.txt", b"P1 is the left camera")
    written("in/cars.txt", b"BMW, blue, parked outside")
    assert [r["input"] for r in records("upscale", "in", *COPY, "-o", "out") if r["output"]] == [
        "in/a.png"
    ]


def peak_megabytes(*words):
    done = subprocess.run(
        ["time", "-f", "%M", PROGRAM, *map(str, words)], capture_output=True, check=True
    )
    return int(done.stderr.split()[-1]) / 1000


@pytest.mark.parametrize("extension", ["webp", "heic", "avif"])
def test_writing_takes_no_multiple_of_the_pictures_memory(extension):
    def peak(extension):
        options = ["-m", "nearest", "-s", 3, "--threads", 1]
        return peak_megabytes("upscale", "a.png", *options, "-o", f"b.{extension}")

    if b"__asan_init" in PROGRAM.read_bytes() or b"__tsan_init" in PROGRAM.read_bytes():
        pytest.skip("a sanitizer holds on to freed memory")
    save(face((768, 768)), "a.png")
    assert peak(extension) - peak("ppm") < 80


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
@pytest.mark.parametrize("extension", ["heic", "avif"])
def test_a_result_stored_in_tiles_is_one_picture_with_its_metadata(extension, mode):
    image = face((901, 803)).convert(mode)
    if mode == "RGBA":
        image.putalpha(Image.linear_gradient("L").resize(image.size).point(lambda a: 64 + a // 2))
    exif = Image.Exif()
    exif[0x013B] = "Ann"
    name = copied(save(image, "a.png", exif=exif), f"b.{extension}")
    assert b"grid" in Path(name).read_bytes()[:4096]
    assert psnr(pixels(copied(name)), np.asarray(image)) > 38
    assert tags(name)["IFD0:Artist"] == tags(name)["XMP-dc:Creator"] == "Ann"
    if "." + extension in Image.registered_extensions():
        assert psnr(pixels(name), np.asarray(image)) > 38


@pytest.mark.parametrize("extension", ["heic", "avif"])
def test_tiles_keep_twelve_bits(extension):
    ramp = np.broadcast_to(np.linspace(20000, 22000, 900)[:, None], (700, 900, 3)).astype("uint16")
    tifffile.imwrite("a.tif", ramp)
    result = tifffile.imread(copied(copied("a.tif", f"b.{extension}"), "c.tif"))
    assert np.abs(result.astype(int) - ramp).mean() < 40


def lossless_cases():
    random = np.random.default_rng(0)
    yield from (random.integers(1, 256, (*size, 4), "uint8") for size in [(1, 1), (1, 70), (70, 1)])
    yield random.integers(0, 256, (500, 700, 3), "uint8")
    yield random.geometric(0.5, (600, 900)).astype("uint8")
    yield np.full((300, 5000, 3), 77, "uint8")
    yield np.asarray(face((701, 555)).convert("LA"))
    yield np.asarray(face((40, 30)).resize((840, 630), Image.Resampling.NEAREST))


@pytest.mark.parametrize("extension", ["webp", "tif"])
@pytest.mark.parametrize("image", list(lossless_cases()), ids=lambda image: str(image.shape))
def test_lossless_formats_keep_every_sample(image, extension):
    expected = pixels(copied(save(image, "a.png")))
    with Image.open(copied("a.png", f"b.{extension}")) as result:
        assert np.array_equal(result.convert(Image.open("a.png").mode), expected)


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_bmp_rows_are_padded(mode):
    image = face((33, 7)).convert(mode)
    assert np.array_equal(pixels(copied(save(image, "a.png"), "b.bmp")), image)
    assert np.array_equal(pixels(copied("b.bmp")), image)


def test_a_float_tiff_stays_float():
    tones = np.random.default_rng(0).random((9, 11, 3), "float32")
    tifffile.imwrite("a.tif", tones, photometric="rgb")
    run("upscale", copied("a.tif", "b.tif"), *COPY, "-o", "c.png")
    assert tags("b.tif")["IFD0:SampleFormat"].startswith("Float")
    assert np.abs(pixels("c.png") - 255 * tones).max() < 1.1
