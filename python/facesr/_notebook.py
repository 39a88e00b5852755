"""Shows results in a notebook, with nothing but NumPy."""

import base64
import struct
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A notebook keeps every picture that it shows.
LONGEST_SIDE = 1600
MOST_PICTURES = 25


def _png(image: NDArray[Any]) -> bytes:
    white = 1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max
    image = np.atleast_3d(image)
    step = -(-max(image.shape) // LONGEST_SIDE)
    rows, columns = (np.arange(0, length, step) for length in image.shape[:2])
    sums = np.add.reduceat(np.add.reduceat(image, rows, dtype=np.float32), columns, axis=1)
    counts = np.outer(np.diff(rows, append=len(image)), np.diff(columns, append=image.shape[1]))
    pixels = (sums / counts[..., None] * (255 / white)).round().clip(0, 255).astype(np.uint8)

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, channels = pixels.shape
    header = struct.pack(">2I5B", width, height, 8, (0, 4, 2, 6)[channels - 1], 0, 0, 0)
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0))).tobytes()
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(lines, 1), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def html(images: Iterable[NDArray[Any] | None], caption: str) -> str:
    shown = [image for image in images if image is not None][:MOST_PICTURES]
    encoded = (base64.b64encode(_png(image)).decode() for image in shown)
    tags = " ".join(f'<img alt="Result" src="data:image/png;base64,{data}">' for data in encoded)
    return f"<figure>{tags}<figcaption>{caption}</figcaption></figure>"
