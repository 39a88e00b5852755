"""Reruns Mao et al.'s experiment: 450 training faces and 50 test faces at 64x64.

The paper trains on FERET, which is not to be had, so both sets come from different people in AR.
Its blur is not stated; this uses `box`. Needs Pillow.
"""

from itertools import product
from pathlib import Path

from common import Experiment, parser_for
from PIL import Image

UNOCCLUDED_SHOTS = [1, 2, 3, 4, 5, 6, 14, 15, 16]
ABLATIONS = [
    [],
    ["--rounds", "1"],
    ["--loss", "linear"],
    ["--loss", "exponential"],
    ["--theta", "0"],
    ["--theta", "1"],
    ["--coder", "anr"],
    ["--coder", "anr", "--lambda", "0.03"],
    ["--back-projections", "0"],
    ["--c", "0.1"],
    ["--atoms", "1024"],
]


def crop_faces(source: Path, target: Path, people: range, shots: list[int]) -> Path:
    target.mkdir()
    for sex, person, shot in product("mw", people, shots):
        name = f"{sex}-{person:03}-{shot:02}"
        face = Image.open(source / f"{name}.pgm").crop((0, 30, 120, 150))
        face.resize((64, 64), Image.Resampling.BICUBIC).save(target / f"{name}.png")
    return target


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("ar", type=Path, help="AR at 120x165, as {m,w}-PERSON-SHOT.pgm")
    parser.add_argument(
        "--ablate", action="store_true", help="vary adaboost's parts, on validation faces"
    )
    arguments = parser.parse_args()
    experiment = Experiment(arguments, "box")
    out = experiment.out

    if arguments.ablate:
        train = crop_faces(arguments.ar, out / "train", range(26, 46), UNOCCLUDED_SHOTS)
        held_out = crop_faces(arguments.ar, out / "validation", range(46, 51), UNOCCLUDED_SHOTS)
        models = [experiment.train(train, "adaboost", *options) for options in ABLATIONS]
        experiment.compare(held_out, "bicubic", models, "ablation")
    else:
        train = crop_faces(arguments.ar, out / "train", range(26, 51), UNOCCLUDED_SHOTS)
        test = crop_faces(arguments.ar, out / "test", range(1, 26), [1])
        methods = ["scsr", "zeyde", "anr", "adaboost", "patch-pairs", "cascade"]
        experiment.compare(test, "bicubic", [experiment.train(train, m) for m in methods], "mao")


if __name__ == "__main__":
    main()
