"""Scores the built-in detector on WIDER FACE's validation photos, and on damaged group photos.

Of the WIDER photos, sorted by path, the second, fourth and so on are used. A face from 10 pixels
wide is found if a box's centre lies within half the face's width of its own. A box on a smaller or
invalid face counts neither way.
"""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.io import loadmat

import facesr

Array = NDArray[Any]
PRECISION = 0.94
USUAL_SCORE = 0.7
WIDTHS = [(10, 16), (16, 32), (32, 64), (64, 10_000)]


def match(faces: list[facesr.Face], truth: Array) -> list[tuple[float, int]]:
    """Each box's score, and the index of the face that it found or -1. The surest choose first."""
    free = np.ones(len(truth), bool)
    matches = []
    for face in sorted(faces, key=lambda face: -face.score):
        x, y, width, height = face.box
        offsets = truth[:, :2] + truth[:, 2:] / 2 - (x + width / 2, y + height / 2)
        distances = np.where(free, np.hypot(*offsets.T) / np.maximum(truth[:, 2], 1), np.inf)
        nearest = int(distances.argmin()) if distances.min(initial=np.inf) <= 0.5 else -1
        if nearest >= 0:
            free[nearest] = False
        matches.append((face.score, nearest))
    return matches


def wider(images: Path, labels: Path) -> None:
    table = loadmat(labels)
    columns = ["file_list", "face_bbx_list", "invalid_label_list", "occlusion_label_list"]
    known = {
        str(name[0][0]): [value[0] for value in rest]
        for event in range(len(table["file_list"]))
        for name, *rest in zip(
            *(table[column][event, 0] for column in [*columns, "pose_label_list"]), strict=True
        )
    }
    # For each face that counts: the score that found it, its width, and whether it is plain.
    found: list[tuple[float, float, bool]] = []
    false: list[float] = []
    for path in sorted(images.glob("*/*.jpg"))[1::2]:
        boxes, invalid, occluded, posed = known[path.stem]
        faces = facesr.detect(np.asarray(Image.open(path).convert("RGB")), min_score=0.4)
        matches = match(faces, boxes.astype(float))
        scores = {index: score for score, index in matches}
        false += [score for score, index in matches if index < 0]
        for i in np.flatnonzero((boxes[:, 2] >= 10) & (invalid[:, 0] == 0)).tolist():
            found.append((scores.get(i, 0), boxes[i, 2], not occluded[i, 0] and not posed[i, 0]))

    best, widths, plain = np.array(found).T

    def precision_at(least: float) -> float:
        right = (best >= least).sum()
        return float(right / max(1, right + (np.array(false) >= least).sum()))

    precise = min(score for score in set(best[best > 0]) if precision_at(score) >= PRECISION)
    print(f"{len(best)} faces. Score, precision, recall; unoccluded and typical; widths {WIDTHS}")
    groups = [best >= 0, plain > 0, *((widths >= low) & (widths < high) for low, high in WIDTHS)]
    for least in (precise, USUAL_SCORE):
        recalls = [(best[group] >= least).mean() for group in groups]
        print(*(f"{value:.3f}" for value in (least, precision_at(least), *recalls)))


def group_photos(folder: Path) -> None:
    """Each is shrunk 4x."""
    with (folder / "faces.csv").open() as file:
        rows = list(csv.DictReader(file))
    conditions: dict[str, Callable[[Array], Array]] = {
        "box": lambda photo: facesr.degrade(photo, "box"),
        "cctv": lambda photo: facesr.degrade(photo, "cctv"),
        "8% brightness": lambda photo: np.uint8(0.08 * facesr.degrade(photo, "box") + 0.5),  # type: ignore
        "sideways": lambda photo: np.rot90(facesr.degrade(photo, "box")),
    }
    for condition, damage in conditions.items():
        indices = []
        for name in sorted({row["file"] for row in rows}):
            boxes = [[float(row[key]) / 4 for key in "xywh"] for row in rows if row["file"] == name]
            low = damage(np.asarray(Image.open(folder / name).convert("RGB")))
            if condition == "sideways":
                boxes = [[y, len(low) - x - width, height, width] for x, y, width, height in boxes]
            indices += [index for _, index in match(facesr.detect(low), np.array(boxes))]
        false = indices.count(-1)
        print(f"{condition}: {len(indices) - false} of {len(rows)} found, {false} false")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wider", type=Path, nargs=2, metavar=("IMAGES", "wider_face_val.mat"))
    parser.add_argument("--groups", type=Path, help="a folder of photos with faces.csv")
    given = parser.parse_args()
    print(facesr.detector_name())
    if given.wider:
        wider(*given.wider)
    if given.groups:
        group_photos(given.groups)


if __name__ == "__main__":
    main()
