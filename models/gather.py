"""Makes the folder of further pictures that the networks train on.

docs/training.md says where each source comes from.
"""

import argparse
import csv
import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

# These six of the London set are test faces.
TEST_PEOPLE = {"001", "019", "039", "083", "108", "129"}
OLDER = {"50-59", "60-69", "more than 70"}
FAIRFACE_SIDE = 104
# Left, top, right and bottom. The rest of a London picture is blank wall.
Box = tuple[int, int, int, int]
LONDON_HEADS = (225, 150, 1125, 1200)


def save(paths: Iterable[Path], folder: Path, zoom: float, box: Box | None = None) -> None:
    """Shrinking a little hides the softness and compression of a picture's finest detail."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        copy = folder / f"{path.parents[1].name}-{path.name}"
        if zoom == 1:
            shutil.copyfile(path, copy)
            continue
        picture = Image.open(path).convert("RGB").crop(box)
        size = round(zoom * picture.width), round(zoom * picture.height)
        picture = picture.resize(size, Image.Resampling.LANCZOS)
        picture.save(copy, quality=95, subsampling=0, optimize=True)


def sharpness(path: Path) -> float:
    """The finest octave's share of the detail in the middle of a FairFace crop."""
    grey = Image.open(path).convert("L").resize((FAIRFACE_SIDE,) * 2, Image.Resampling.LANCZOS)

    def detail_above(shrink: int) -> float:
        smooth = grey.reduce(shrink).resize(grey.size, Image.Resampling.BICUBIC)
        return float((np.asarray(grey, float) - np.asarray(smooth))[20:-20, 20:-20].var())

    return detail_above(2) / (detail_above(8) + 1)


def further_fairface(source: Path, known: Path) -> list[Path]:
    """The sharpest of the unused crops, and more of the groups that gain least."""
    used = {path.name for path in known.iterdir()}
    with (source / "fairface_label_train.csv").open() as file:
        labels = {Path(row["file"]).name: row for row in csv.DictReader(file)}
    paths = [path for path in sorted(source.glob("fair_face/train/*.jpg")) if path.name not in used]
    paths.sort(key=sharpness, reverse=True)

    def share_taken(label: dict[str, str]) -> float:
        return 0.6 if label["race"] == "Black" or label["age"] in OLDER else 0.15

    return [p for rank, p in enumerate(paths) if rank < share_taken(labels[p.name]) * len(paths)]


def free_portraits(source: Path) -> list[Path]:
    """Those free for any use, less any from the US Congress, which the tests draw on."""
    records = json.loads((source / "data/portraits.json").read_text()).values()
    paths = {
        source / "media" / record["img"]
        for record in records
        if re.match(r"Public domain|CC0|CC BY \d", record.get("license", ""))
        and not re.search("congress|senat|house of rep", json.dumps(record), re.IGNORECASE)
    }
    return sorted(path for path in paths if path.exists())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path, help="holds faces/fairface")
    parser.add_argument("output", type=Path)
    for source in ("fairface", "london", "synthetic", "canada", "wikimedia", "open-images"):
        parser.add_argument(
            f"--{source}", type=Path, required=True, help="a copy of its repository"
        )
    given = parser.parse_args()

    fairface = further_fairface(given.fairface, given.training / "faces/fairface")
    save(fairface, given.output / "fairface", FAIRFACE_SIDE / 224)
    london = sorted(given.london.glob("*_*/???_??.jpg"))
    london = [path for path in london if path.name[:3] not in TEST_PEOPLE]
    save(london, given.output / "london", 0.8, LONDON_HEADS)
    save(given.synthetic.glob("*male/512/*.jpg"), given.output / "synthetic", 1)
    save(given.canada.glob("inst/canada/*.jpg"), given.output / "canada", 0.6)
    save(free_portraits(given.wikimedia), given.output / "wikimedia", 1)
    save(given.open_images.glob("OID/Dataset/images/*.jpg"), given.output / "open-images", 0.6)


if __name__ == "__main__":
    main()
