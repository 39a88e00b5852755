"""What a result keeps of its input's tags, and what it never does."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import (
    COPY,
    WITH_METADATA,
    chunk,
    copied,
    encoded,
    face,
    png_with,
    segment,
    tagged,
    with_xmp,
    written,
    xmp,
)
from PIL import Image
from support import records, run, save, tags

CREDIT = [
    "Make=Acme",
    "Model=Cam1",
    "Artist=Ann",
    "Copyright=(c) Ann",
    "DateTimeOriginal=2020:01:02 03:04:05",
]
PLACE = ["GPSLatitude=47.3", "GPSMapDatum=Secret", "UserComment=Secret", "XMP:City=Secret"]


def camera_file(extension):
    plain = copied(save(face(), "plain.png"), f"camera.{extension}")
    return tagged(plain, "XMP:all=", *(f"EXIF:{field}" for field in CREDIT), *PLACE)


def holds(path, word):
    return word.encode() in Path(path).read_bytes() or word in str(list(tags(path).items())[1:])


@pytest.mark.parametrize("extension", WITH_METADATA)
def test_camera_and_credit_survive_each_format_in_and_out_and_location_does_not(extension):
    first = copied(camera_file(extension), f"a.{extension}")
    for result in (first, copied(first, "b.jpg")):
        found = tags(result)
        assert [found[f"IFD0:{name}"] for name in ("Make", "Model", "Artist", "Copyright")] == [
            "Acme",
            "Cam1",
            "Ann",
            "(c) Ann",
        ]
        assert found["ExifIFD:DateTimeOriginal"] == "2020:01:02 03:04:05"
        assert not holds(result, "Secret") and not [key for key in found if "GPS" in key]


@pytest.mark.parametrize("extension", WITH_METADATA)
def test_location_survives_each_format_on_request(extension):
    first = copied(camera_file(extension), f"a.{extension}", "--keep-metadata")
    found = tags(copied(first, "b.jpg", "--keep-metadata"))
    assert found["GPS:GPSMapDatum"] == found["XMP-photoshop:City"] == "Secret"


@pytest.mark.parametrize("extension", WITH_METADATA)
def test_each_format_resumes_and_keeps_its_print_size(extension):
    words = [
        "upscale",
        save(face(), "a.png", dpi=(300, 300)),
        "-m",
        "nearest",
        "-s",
        2,
        "-o",
        f"b.{extension}",
    ]
    assert [records(*words)[0]["status"] for _ in range(2)] == ["ok", "skipped"]
    assert Image.open(copied(f"b.{extension}")).info["dpi"][0] == pytest.approx(600, abs=1)


PNG_TEXTS = (
    chunk(b"tEXt", b"Author\0Zo\xeb")
    + chunk(b"zTXt", b"Copyright\0\0" + zlib.compress(b"Ours"))
    + chunk(b"iTXt", b"Creation Time\0\1\0en\0\0" + zlib.compress(b"Thu, 2 Jan 2020 03:04:05 GMT"))
    + chunk(b"tEXt", b"Description\0Secret street")
    + chunk(b"tEXt", b"Location\0Secret town")
)


@pytest.mark.parametrize("where", ["before", "after"])
@pytest.mark.parametrize("extension", ["png", "jpg"])
def test_a_pngs_own_credit_is_kept(extension, where):
    result = copied(png_with(face(), **{where: PNG_TEXTS}), f"a.{extension}")
    found = tags(result)
    assert (found["XMP-dc:Creator"], found["XMP-dc:Rights"]) == ("Zoë", "Ours")
    assert found["XMP-exif:DateTimeOriginal"] == "2020:01:02 03:04:05"
    assert extension != "png" or found["PNG:Author"] == "Zoë"
    assert not holds(result, "Secret")


def test_a_pngs_other_text_is_kept_on_request_or_named():
    source = png_with(face(), PNG_TEXTS)
    assert tags(copied(source, "a.png", "--keep-metadata"))["PNG:Location"] == "Secret town"
    assert "'Location'" in run("upscale", source, *COPY, "-o", "a.jpg", "--keep-metadata").messages
    assert tags("a.jpg")["XMP-dc:Description"] == "Secret street"


def test_exif_stored_as_png_text_is_read():
    exif = Image.Exif()
    exif.update({0x010F: "Acme", 0x0112: 6})
    block = exif.tobytes()
    text = f"Raw profile type exif\0\nexif\n{len(block):8}\n{block.hex()}\n"
    found = tags(copied(png_with(face(), after=chunk(b"tEXt", text.encode()))))
    assert (found["IFD0:Make"], found["PNG:ImageWidth"]) == ("Acme", 80)


def test_xmp_is_read_by_namespace_and_nothing_hides_inside_a_credit():
    creator = (
        '<rdf:li rdf:parseType="Resource"><rdf:value>Ann</rdf:value>'
        "<dc:coverage>Secret</dc:coverage></rdf:li><rdf:li>Bo</rdf:li>"
    )
    packet = xmp(
        'xmlns:d="http://purl.org/dc/elements/1.1/" '
        'xmlns:photoshop="urn:other" photoshop:Credit="Secret"',
        f'<d:creator dc:coverage="Secret"><rdf:Seq>{creator}</rdf:Seq></d:creator>',
    )
    data = with_xmp(encoded(face(), "JPEG"), packet)
    result = copied(written("a.jpg", data[:2] + segment(0xFE, b"Secret") + data[2:]))
    assert tags(result)["XMP-dc:Creator"] == ["Ann", "Bo"]
    assert not holds(result, "Secret")


def test_iptc_moves_between_jpeg_and_tiff_on_request():
    source = tagged(save(face(), "a.jpg"), "IPTC:City=Cocoa", "IPTC:By-line=Ann")
    for extension in ("tif", "jpg"):
        source = copied(source, f"b.{extension}", "--keep-metadata")
        assert tags(source)["IPTC:City"] == "Cocoa"
    assert "IPTC" in run("upscale", source, *COPY, "-o", "c.png", "--keep-metadata").messages


def test_a_description_of_the_inputs_shape_is_not_kept():
    tifffile.imwrite("a.tif", np.asarray(face()))
    assert "IFD0:ImageDescription" not in tags(copied("a.tif", "b.tif", "--keep-metadata"))


def test_no_pointer_to_a_video_or_a_map_outlives_it():
    packet = xmp(
        'xmlns:G="http://ns.google.com/photos/1.0/camera/" '
        'G:MotionPhoto="1" G:MicroVideoOffset="24" '
        'xmlns:C="http://ns.google.com/photos/1.0/container/" dc:source="Attic" '
        'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"',
        "<C:Directory><rdf:Seq><rdf:li>video/mp4</rdf:li></rdf:Seq></C:Directory>",
    )
    video = struct.pack(">I", 24) + b"ftypmp42" + bytes(12)
    source = written("a.jpg", with_xmp(encoded(face(), "JPEG"), packet) + video)
    messages = run("upscale", source, *COPY, "-o", "b.jpg", "--keep-metadata").messages
    assert "video is left out" in messages and "gain map is left out" in messages
    assert tags("b.jpg")["XMP-dc:Source"] == "Attic"
    for word in (b"MotionPhoto", b"MicroVideo", b"video/mp4", b"gain-map", b"container"):
        assert word not in Path("b.jpg").read_bytes()


def test_what_does_not_fit_in_a_jpeg_is_named_and_the_rest_resumes():
    exif = Image.Exif()
    exif.update({0x010E: "d" * 62000, 0x010F: "Acme"})
    packet = xmp(f'dc:source="{"a" * 70000}" dc:coverage="Attic"')
    source = save(face(), "a.webp", xmp=packet, exif=exif)
    words = ["upscale", source, *COPY, "-o", "b.jpg", "--keep-metadata"]
    (note,) = records(*words)[0]["notes"]
    assert note.endswith("dc:source, ImageDescription")
    assert (tags("b.jpg")["XMP-dc:Coverage"], tags("b.jpg")["IFD0:Make"]) == ("Attic", "Acme")
    assert records(*words)[0]["status"] == "skipped"
