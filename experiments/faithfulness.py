"""Measures how near each method stays to the true face, and whom it serves best.

The folder holds hr/, a folder of inputs for each condition, and labels.csv with FairFace's labels.
Identity needs dlib and the models in the PyPI package face_recognition_models.
"""

import argparse
import csv
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import facesr

CONDITIONS = ["bicubic", "box", "aliased", "camera", "cctv"]
Pixels = NDArray[np.uint8]


def read(path: Path) -> Pixels:
    return np.asarray(Image.open(path).convert("RGB"))


def results_of(method: str, folder: Path, names: list[str]) -> list[list[Pixels]]:
    """For each condition, each face enlarged by a method or a model file."""
    upscaler = facesr.Upscaler(model=method) if Path(method).is_file() else facesr.Upscaler(method)
    inputs = ([read(folder / condition / name) for name in names] for condition in CONDITIONS)
    return [[result.image for result in upscaler.batch(lows, aligned=True)] for lows in inputs]


class Recogniser:
    def __init__(self) -> None:
        import dlib

        package = find_spec("face_recognition_models")
        assert package and package.origin, "install face_recognition_models"
        models = Path(package.origin).parent / "models"
        self.dlib = dlib
        self.place = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
        self.network = dlib.face_recognition_model_v1(
            str(models / "dlib_face_recognition_resnet_model_v1.dat")
        )

    def landmarks(self, truth: Pixels) -> Any:
        """Of the picture's largest face, or None."""
        faces = facesr.detect(truth)
        if not faces:
            return None
        x, y, width, height = max(faces, key=lambda face: face.box[2]).box
        # dlib's boxes are squares that end at the chin.
        corners = x, y + height - width, x + width, y + height
        return self.place(truth, self.dlib.rectangle(*map(round, corners)))

    def describe(self, picture: Pixels, landmarks: Any) -> NDArray[np.float64]:
        return np.array(self.network.compute_face_descriptor(picture, landmarks))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_identity(truths: list[Pixels], results: dict[str, list[list[Pixels]]]) -> None:
    """The mean distance from the true face's descriptor, with every version aligned as it is."""
    recogniser = Recogniser()
    known = {
        index: (landmarks, recogniser.describe(truth, landmarks))
        for index, truth in enumerate(truths)
        if (landmarks := recogniser.landmarks(truth))
    }

    def mean_distance(faces: list[Pixels]) -> str:
        gaps = [recogniser.describe(faces[i], at) - true for i, (at, true) in known.items()]
        return f"{np.linalg.norm(gaps, axis=1).mean():.3f}"

    print_row(f"{len(known)} faces", *CONDITIONS)
    for method, conditions in results.items():
        print_row(method, *map(mean_distance, conditions))


def print_groups(
    labels: Path, names: list[str], truths: list[Pixels], results: dict[str, list[list[Pixels]]]
) -> None:
    """The first method's PSNR, and the others' gains over it, averaged over the conditions."""
    members = defaultdict(list)
    with labels.open() as file:
        for row in filter(lambda row: row["race"], csv.DictReader(file)):
            youngest = int(row["age"].removeprefix("more than ").split("-")[0])
            age = "Under 20" if youngest < 20 else "20 to 49" if youngest < 50 else "50 and over"
            for group in enumerate([row["gender"], age, row["race"]]):
                members[group].append(names.index(Path(row["file"]).name))

    def scores(faces: list[Pixels]) -> list[float]:
        return [facesr.score(t, face, shave=4).psnr for t, face in zip(truths, faces, strict=True)]

    psnr = np.array([np.mean([*map(scores, conditions)], 0) for conditions in results.values()])
    print_row("Group", "Faces", *results)
    for (_, name), indices in sorted(members.items()):
        base, *others = psnr[:, indices].mean(1)
        print_row(name, len(indices), f"{base:.2f}", *(f"{one - base:+.2f}" for one in others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", choices=["identity", "groups"])
    parser.add_argument("methods", nargs="*", default=["bicubic", "net", "net-fast"])
    given = parser.parse_args()
    names = sorted(path.name for path in (given.folder / "hr").iterdir())
    truths = [read(given.folder / "hr" / name) for name in names]
    results = {method: results_of(method, given.folder, names) for method in given.methods}
    if given.table == "identity":
        print_identity(truths, results)
    else:
        print_groups(given.folder / "labels.csv", names, truths, results)


if __name__ == "__main__":
    main()
