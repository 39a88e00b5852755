"""What the experiment scripts share: running facesr, and their common arguments."""

import argparse
import subprocess
import time
from pathlib import Path


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the results")
    parser.add_argument(
        "--facesr", type=Path, default=Path(__file__).parents[1] / "build" / "facesr"
    )
    return parser


class Experiment:
    """Trains models on one folder of aligned crops, and compares them on another."""

    def __init__(self, arguments: argparse.Namespace, degradation: str) -> None:
        self.program: Path = arguments.facesr
        self.out: Path = arguments.out
        self.degradation = degradation
        self.out.mkdir(parents=True)

    def run(self, *words: object) -> None:
        subprocess.run([self.program, *map(str, words)], check=True)

    def train(self, faces: Path, method: str, *options: str) -> Path:
        name = " ".join([method, *options]).replace("--", "").replace(" ", "_")
        model = self.out / f"{name}.safetensors"
        began = time.monotonic()
        self.run(
            *["train", faces, "-m", method, "-o", model, "--aligned", "--quiet"],
            *["--degrade", self.degradation, *options],
        )
        print(f"{name}: trained in {time.monotonic() - began:.1f} s", flush=True)
        return model

    def compare(self, faces: Path, baseline: str, models: list[Path], name: str) -> None:
        report = self.out / f"{name}.html"
        self.run(
            *["eval", faces, "-m", baseline, "--degrade", self.degradation, "--report", report],
            *[word for model in models for word in ("--model", str(model))],
        )
        print(f"Report: {report}")
