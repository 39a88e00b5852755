"""Enlarges small faces and keeps them the same person.

upscaler = facesr.Upscaler()
result = upscaler(array)  # result.image, result.faces
"""

from ._native import (
    Fuser,
    Model,
    Upscaler,
    __version__,
    degrade,
    detect,
    detector_name,
    score,
    train,
)
from .results import (
    ArgumentError,
    Error,
    Face,
    FusedFrame,
    Fusion,
    ModelInfo,
    Result,
    Score,
    Training,
)

__all__ = [
    "ArgumentError",
    "Error",
    "Face",
    "FusedFrame",
    "Fuser",
    "Fusion",
    "Model",
    "ModelInfo",
    "Result",
    "Score",
    "Training",
    "Upscaler",
    "__version__",
    "degrade",
    "detect",
    "detector_name",
    "score",
    "train",
]
