from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .results import (
    Box,
    EnlargedFrame,
    Face,
    Fusion,
    ModelInfo,
    Result,
    Score,
    TrackedFace,
    Training,
)

_Path: TypeAlias = str | PathLike[str]
_Boxes: TypeAlias = Sequence[Box | Face | TrackedFace] | NDArray[Any] | None
_Progress: TypeAlias = Callable[[str, float], bool | np.bool_ | None]

__version__: str

class Model:
    @staticmethod
    def load(path: _Path) -> Model: ...
    @staticmethod
    def bundled(method: str) -> Model: ...
    @staticmethod
    def from_bytes(data: bytes) -> Model: ...
    def __bytes__(self) -> bytes: ...
    def save(self, path: _Path, overwrite: bool = False) -> None: ...
    @property
    def info(self) -> ModelInfo: ...

class Upscaler:
    def __init__(
        self,
        method: str | None = None,
        model: Model | _Path | None = None,
        scale: int = 4,
        strength: float = 1.0,
        threads: int = 0,
        levels: bool = False,
        min_score: float = 0.7,
    ) -> None: ...
    def __call__(
        self,
        image: ArrayLike,
        aligned: bool = False,
        *,
        boxes: _Boxes = None,
        picture: bool = True,
        crops: bool = False,
        list_faces: bool = True,
        progress: _Progress | None = None,
    ) -> Result: ...
    def batch(
        self,
        images: Iterable[ArrayLike],
        aligned: bool = False,
        *,
        boxes: _Boxes | Sequence[_Boxes] = None,
        picture: bool = True,
        crops: bool = False,
        list_faces: bool = True,
        progress: _Progress | None = None,
    ) -> list[Result]: ...
    @property
    def method(self) -> str: ...
    @property
    def scale(self) -> int: ...

class Tracker:
    def __init__(self, *, min_score: float = 0.7, threads: int = 0) -> None: ...
    def __call__(self, frame: ArrayLike, seconds: float) -> list[TrackedFace]: ...

class ClipUpscaler:
    def __init__(
        self,
        upscaler: Upscaler,
        aligned: bool = False,
        *,
        boxes: _Boxes = None,
        list_faces: bool = True,
    ) -> None: ...
    def push(self, frame: ArrayLike, seconds: float) -> list[EnlargedFrame]: ...
    def finish(self) -> list[EnlargedFrame]: ...

class Fuser:
    def __init__(
        self, prior: bool = True, threads: int = 0, levels: bool = False, scale: int = 4
    ) -> None: ...
    def __call__(
        self,
        frames: Iterable[ArrayLike],
        reference: int | None = None,
        box: tuple[int, int, int, int] | None = None,
        *,
        progress: _Progress | None = None,
    ) -> Fusion: ...

def detect(
    image: ArrayLike, *, threads: int = 0, progress: _Progress | None = None, min_score: float = 0.7
) -> list[Face]: ...
def detector_name() -> str: ...
def degrade(image: ArrayLike, name: str, scale: int = 4, seed: int = 0) -> NDArray[Any]: ...
def score(truth: ArrayLike, result: ArrayLike, *, rgb: bool = False, shave: int = 0) -> Score: ...
def train(
    images: Iterable[ArrayLike],
    method: str,
    *,
    aligned: bool = False,
    size: tuple[int, int] | None = None,
    scale: int = 4,
    degradation: str = "mixed",
    seed: int = 0,
    threads: int = 0,
    progress: _Progress | None = None,
    **options: float | str,
) -> Training: ...
