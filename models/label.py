"""Labels photos for the detector's training, with YuNet through OpenCV's Python module.

Writes a smaller copy of each photo, and faces.csv with a row for each face or faceless photo. The
faces are found at full size, so that in the copies even the smallest have been seen clearly.
"""

import argparse
import csv
import re
from pathlib import Path

import cv2

LONGEST_SIDE = 1600
ZOOM = 0.6
# Faces down to this score are listed, so that training need not call them mistakes.
LEAST_SCORE = 0.35
POINTS = ["eye1", "eye2", "nose", "mouth1", "mouth2"]
COLUMNS = ["file", "x", "y", "w", "h", *(f"{p}_{axis}" for p in POINTS for axis in "xy"), "score"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yunet", help="face_detection_yunet_2023mar.onnx")
    parser.add_argument("output", type=Path)
    parser.add_argument("--photos", type=Path, nargs="+", default=[], help="take all of these")
    parser.add_argument(
        "--open-images", type=Path, nargs="+", default=[], help="take those named by an image id"
    )
    given = parser.parse_args()
    paths = [path for folder in given.photos for path in folder.iterdir()]
    for folder in given.open_images:
        paths += [path for path in folder.iterdir() if re.fullmatch("[0-9a-f]{16}", path.stem)]

    yunet = cv2.FaceDetectorYN.create(given.yunet, "", (320, 320), LEAST_SCORE)
    given.output.mkdir(parents=True, exist_ok=True)
    with (given.output / "faces.csv").open("w") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(COLUMNS)
        for stem, path in sorted({path.stem: path for path in paths}.items()):
            photo = cv2.imread(str(path))
            fit = min(1, LONGEST_SIDE / max(photo.shape))
            photo = cv2.resize(photo, None, fx=fit, fy=fit, interpolation=cv2.INTER_AREA)
            yunet.setInputSize(photo.shape[1::-1])
            _, faces = yunet.detect(photo)
            name = f"{stem}.jpg"
            copy = cv2.resize(photo, None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_AREA)
            cv2.imwrite(str(given.output / name), copy, [cv2.IMWRITE_JPEG_QUALITY, 90])
            if faces is None:
                table.writerow([name])
                continue
            for *places, score in faces:
                table.writerow([name, *(f"{ZOOM * place:.2f}" for place in places), f"{score:.3f}"])


if __name__ == "__main__":
    main()
