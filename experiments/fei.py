"""Scores every patch method on FEI, in the setting of Jiang et al. (TLcR-RL, table III)."""

from pathlib import Path

from common import Experiment, parser_for

METHODS = [
    ["baker"],
    ["scsr"],
    ["zeyde"],
    ["anr"],
    ["adaboost"],
    ["patch-pairs", "--patch", "3"],
    ["patch-pairs"],
    ["ne"],
    ["lcr"],
    ["cascade"],
]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("train", type=Path, help="the 360 training faces, 100x120")
    parser.add_argument("test", type=Path, help="the 40 test faces")
    arguments = parser.parse_args()
    experiment = Experiment(arguments, "fei")
    models = [experiment.train(arguments.train, *method) for method in METHODS]
    experiment.compare(arguments.test, "bicubic", models, "fei")


if __name__ == "__main__":
    main()
