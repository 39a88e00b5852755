"""What facesr's functions return and raise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from numpy.typing import NDArray

from . import _notebook

if TYPE_CHECKING:
    from ._native import Model

Point = tuple[float, float]
Box = tuple[float, float, float, float]
Status = Literal[
    "detected", "enhanced", "interpolated", "too-small", "too-large", "profile", "unchanged"
]


class Error(Exception):
    """Any failure.

    `code` is invalid_argument, bad_picture, bad_model, too_large, file or cancelled.
    """

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])


class ArgumentError(Error, ValueError):
    """An option or argument breaks its rule."""


class Face(NamedTuple):
    """`box` is x, y, width and height in input pixels; `landmarks` are eyes, nose and mouth."""

    box: Box
    score: float
    landmarks: tuple[Point, ...] | None
    status: Status


class TrackedFace(NamedTuple):
    """A `Face` in a clip.

    `presence` rises to 1 as it appears, and falls as it is lost. Unless `detected`, it was followed
    into this frame by its looks.
    """

    box: Box
    score: float
    landmarks: tuple[Point, ...] | None
    status: Status
    track: int
    presence: float
    detected: bool


def _summary(faces: Iterable[Face | TrackedFace]) -> str:
    counts = Counter(face.status for face in faces)
    return "Faces: " + (", ".join(f"{count} {name}" for name, count in counts.items()) or "none")


class Result(NamedTuple):
    """`image` has the input's type and channels. It is None only if `picture=False` asked so."""

    image: NDArray[Any]
    faces: list[Face]
    crops: list[NDArray[Any]]

    def _repr_html_(self) -> str:
        return _notebook.html([self.image, *self.crops], _summary(self.faces))


class EnlargedFrame(NamedTuple):
    image: NDArray[Any]
    seconds: float
    faces: list[TrackedFace]

    def _repr_html_(self) -> str:
        return _notebook.html([self.image], _summary(self.faces))


class FusedFrame(NamedTuple):
    use: Literal["reference", "used", "duplicate", "unregistered", "different"]
    weight: float
    shift: Point


class Fusion(NamedTuple):
    """`blur` is a sigma in output pixels and `noise` one in grey levels, both estimated."""

    image: NDArray[Any]
    frames: list[FusedFrame]
    blur: float
    noise: float
    frames_helped: bool

    def _repr_html_(self) -> str:
        used = sum(frame.weight > 0 for frame in self.frames)
        return _notebook.html([self.image], f"{used} of {len(self.frames)} frames were used")


class Score(NamedTuple):
    psnr: float
    ssim: float
    protocol: str


class ModelInfo(NamedTuple):
    method: str
    scale: int
    frame: tuple[int, int]
    face_widths: tuple[int, int]
    degradation: str
    options: dict[str, str]
    command: str
    data: str
    licence: str


class Training(NamedTuple):
    """`skipped` gives the reason for each picture, by index, that was not used."""

    model: Model
    face_count: int
    skipped: dict[int, str]
