"""Enlarges small faces and keeps them the same person.

upscaler = facesr.Upscaler()
result = upscaler(array)  # result.image, result.faces
"""

from ._native import (
    ClipUpscaler,
    Fuser,
    Model,
    Tracker,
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
    EnlargedFrame,
    Error,
    Face,
    FusedFrame,
    Fusion,
    ModelInfo,
    Result,
    Score,
    TrackedFace,
    Training,
)

__all__ = [
    "ArgumentError",
    "ClipUpscaler",
    "EnlargedFrame",
    "Error",
    "Face",
    "FusedFrame",
    "Fuser",
    "Fusion",
    "Model",
    "ModelInfo",
    "Result",
    "Score",
    "TrackedFace",
    "Tracker",
    "Training",
    "Upscaler",
    "__version__",
    "degrade",
    "detect",
    "detector_name",
    "score",
    "train",
]
