"""Reruns Moallem et al.'s experiment: 600 frontal faces at 96x128, and 31 other people.

Faces are aligned on the eyes and nose and made grey. Each photo must show a different person, or
the test faces may be people that the models have seen. Needs Pillow.
"""

import random
import sys
from pathlib import Path

from common import Experiment, parser_for
from PIL import Image

TRAINING_FACES = 600
TEST_FACES = 31


def save_grey(faces: list[Path], target: Path) -> Path:
    target.mkdir()
    for number, face in enumerate(faces):
        Image.open(face).convert("L").save(target / f"{number:03}.png")
    return target


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("portraits", type=Path, nargs="+", help="folders of sharp portraits")
    parser.add_argument("--group", type=Path, help="a sharp group photo, for figure 5")
    arguments = parser.parse_args()
    experiment = Experiment(arguments, "box")
    out = experiment.out

    experiment.run("align", *arguments.portraits, "-o", out / "aligned", "--quiet")
    faces = sorted((out / "aligned").rglob("*_00.png"))
    if len(faces) < TRAINING_FACES + TEST_FACES:
        sys.exit(f"only {len(faces)} frontal faces are large enough")
    random.Random(0).shuffle(faces)
    test = save_grey(faces[:TEST_FACES], out / "test")
    train = save_grey(faces[TEST_FACES:][:TRAINING_FACES], out / "train")
    models = [experiment.train(train, method) for method in ("baker", "patch-pairs")]
    experiment.compare(test, "spline", models, "moallem")

    if arguments.group:
        small = out / "group.png"
        experiment.run("degrade", arguments.group, "--degrade", "box", "-o", small)
        experiment.run(
            *["upscale", small, "--model", models[1], "-o", out / "group_4x.png"],
            *["--report", out / "group.html"],
        )


if __name__ == "__main__":
    main()
