"""Compares `natural` with `net`: in look, in PSNR, and in what is left when both are shrunk again.

The folder holds test/, damaged/ and large/. The look is measured as 1 less the mean cosine between
DINOv2's patch tokens for a result and for its truth, which needs torch and transformers.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from faithfulness import CONDITIONS, Pixels, print_row, read
from transformers import AutoModel

import facesr

ENLARGED = ["shake", "defocus", "sharpened", "messenger", "webp", "night", "h264", "h265"]
SETS = [
    ("test", 4, CONDITIONS),
    ("damaged", 4, ENLARGED),
    ("damaged", 1, ["screenshot", "pixelated", "scan", "unfocused", "crushed"]),
    ("large", 1, ["soft", "unfocused", "screenshot", "scan"]),
]
TOKEN_SIDE = 14
MEAN, SPREAD = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)


class Look:
    def __init__(self) -> None:
        self.network = AutoModel.from_pretrained("facebook/dinov2-small").eval()

    def tokens(self, picture: Pixels) -> torch.Tensor:
        """Of as much of the picture's middle as they cover."""
        rows, columns = (slice(n % TOKEN_SIDE // 2, None) for n in picture.shape[:2])
        scaled = ((picture[rows, columns] - MEAN) / SPREAD).astype("f").transpose(2, 0, 1)
        with torch.no_grad():
            return self.network(torch.from_numpy(scaled)[None]).last_hidden_state[0, 1:]

    def distance(self, picture: Pixels, true_tokens: torch.Tensor) -> float:
        return 1 - float(torch.cosine_similarity(self.tokens(picture), true_tokens).mean())


def compare(folder: Path, method: str, every: int) -> Iterator[tuple[str, list[float]]]:
    look = Look()
    for name, scale, kinds in SETS:
        upscalers = [
            facesr.Upscaler("bicubic", scale=scale),
            facesr.Upscaler("net", scale=scale),
            facesr.Upscaler(model=method, scale=scale)
            if Path(method).is_file()
            else facesr.Upscaler(method, scale=scale),
        ]
        aligned = name != "large"
        area = np.s_[:] if aligned else np.s_[128:448, 128:384]
        truths = [read(path)[area] for path in sorted((folder / name / "hr").iterdir())[::every]]
        true_tokens = [look.tokens(truth) for truth in truths]
        for kind in kinds:
            paths = sorted((folder / name / kind).iterdir())[::every]
            rows = []
            for path, truth, tokens in zip(paths, truths, true_tokens, strict=True):
                results = [upscaler(read(path), aligned).image[area] for upscaler in upscalers]
                shrunk = [facesr.degrade(result, "box") for result in results[1:]]
                rows.append(
                    [facesr.score(truth, result, shave=4).psnr for result in results]
                    + [look.distance(result, tokens) for result in results[1:]]
                    + [min(facesr.score(*shrunk).psnr, 70)]
                )
            bicubic, net, natural, net_look, natural_look, agreement = np.mean(rows, 0)
            change = 100 * (natural_look / net_look - 1)
            yield f"{name}/{kind}", [change, natural - net, natural - bicubic, agreement]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("method", nargs="?", default="natural", help="or a model file")
    parser.add_argument("--every", type=int, default=1, help="take one picture in this many")
    given = parser.parse_args()
    print_row("Kind", "Feature distance, %", "dB over net", "dB over bicubic", "Shrunk, dB")
    rows = []
    for kind, row in compare(given.folder, given.method, given.every):
        rows.append(row)
        print_row(kind, *(f"{value:.2f}" for value in row))
    print_row("Mean", *(f"{value:.2f}" for value in np.mean(rows, 0)))


if __name__ == "__main__":
    main()
