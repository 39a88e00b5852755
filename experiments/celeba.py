"""Scores 8x on FSRNet's CelebA and Helen crops of 128x128, beside published figures.

Those methods trained on CelebA. The bundled models saw neither set.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

import facesr

SCALE = 8
# PSNR and SSIM on CelebA, then on Helen, as haohena/RE-SFMNet on GitHub lists them.
PUBLISHED = {
    "Bicubic, as published": [23.58, 0.6285, 23.88, 0.6628],
    "FSRNet": [26.66, 0.7714, 26.43, 0.7799],
    "SPARNet": [27.42, 0.8036, 26.95, 0.8029],
    "RE-SFMNet": [27.70, 0.8126, 27.26, 0.8163],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("celeba", type=Path, help="celeba_val_1000_HR")
    parser.add_argument("helen", type=Path, help="helen_val_50_HR")
    given = parser.parse_args()
    sets = [
        [np.asarray(Image.open(path).convert("RGB")) for path in sorted(folder.iterdir())]
        for folder in (given.celeba, given.helen)
    ]
    rows = dict(PUBLISHED)
    for method in ("bicubic", "net-fast", "net"):
        upscaler = facesr.Upscaler(method, scale=SCALE)
        means: list[float] = []
        for truths in sets:
            lows = [facesr.degrade(truth, "bicubic", SCALE) for truth in truths]
            pairs = zip(truths, upscaler.batch(lows, aligned=True), strict=True)
            means += [*np.mean([facesr.score(a, b.image)[:2] for a, b in pairs], axis=0)]
        rows[f"`{method}`"] = means
    print("| | CelebA: PSNR | SSIM | Helen: PSNR | SSIM |\n|---|---|---|---|---|")
    for name, row in rows.items():
        print("| {} | {:.2f} | {:.4f} | {:.2f} | {:.4f} |".format(name, *row))


if __name__ == "__main__":
    main()
