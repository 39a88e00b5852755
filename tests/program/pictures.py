"""Makes picture files of particular kinds, and reads the colours that a file shows."""

import io
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms
from support import ASTRONAUT, run

COPY = ["-m", "nearest", "-s", 1]
WITH_METADATA = ["png", "jpg", "tif", "webp", "avif", "heic"]
FORMATS = [*WITH_METADATA, "bmp", "gif", "ppm"]
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def copied(source, target="copy.png", *more):
    run("upscale", source, *COPY, "-o", target, "--overwrite", *more)
    return target


def face(size=(96, 80)):
    return Image.open(ASTRONAUT).resize(size, box=(80, 50, 240, 190))


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def written(name, data):
    Path(name).write_bytes(data)
    return name


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_with(image, before=b"", after=b"", name="in.png"):
    """With chunks added before and after the pixels."""
    data = encoded(image, "PNG")
    return written(name, data[:33] + before + data[33:-12] + after + data[-12:])


def segment(marker, data):
    return bytes([0xFF, marker]) + struct.pack(">H", len(data) + 2) + data


def with_xmp(jpeg, packet):
    return jpeg[:2] + segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + packet) + jpeg[2:]


def xmp(attributes="", elements=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" {attributes}>{elements}'
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def tagged(path, *fields):
    words = [f"-{field}" for field in fields]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *words, path], check=True)
    return path


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)
    return words[-1]


def shown(path):
    """The middle pixel in sRGB, as a viewer that honours profiles shows it."""
    if Path(path).suffix in (".heic", ".avif"):
        path = copied(path, "for-pillow.tif")
    image = Image.open(path)
    if profile := image.info.get("icc_profile"):
        image = ImageCms.profileToProfile(image, io.BytesIO(profile), SRGB, 1, "RGB")
    return np.array(image.convert("RGB").getpixel((image.width // 2, image.height // 2)))
