"""Makes the benchmark's inputs from the two sample portraits, each when it is first needed."""

import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

import facesr

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
# Each portrait, and the centre of its face.
PORTRAITS = [("astronaut.jpg", 159, 120), ("grace_hopper.jpg", 132, 108)]


class Inputs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.portraits = [Image.open(EXAMPLES / name).convert("RGB") for name, _, _ in PORTRAITS]

    def _face(self, number: int, size: tuple[int, int], wander: float) -> Image.Image:
        random = np.random.default_rng(number)
        which = number % 2 if wander > 4 else 0
        x, y = np.array(PORTRAITS[which][1:]) + random.uniform(-wander, wander, 2)
        half = 56, 56 * size[1] / size[0]
        box = (x - half[0], y - half[1], x + half[0], y + half[1])
        return self.portraits[which].resize(size, Image.Resampling.BICUBIC, box)

    def faces(
        self, count: int, size: tuple[int, int], mode: str = "RGB", wander: float = 8
    ) -> Path:
        """A folder of face crops. With a small `wander` they are frames of one face."""
        folder = self.folder / f"faces-{count}-{size[0]}x{size[1]}-{mode}-{wander}"
        if not folder.exists():
            folder.mkdir()
            for number in range(count):
                self._face(number, size, wander).convert(mode).save(folder / f"{number}.png")
        return folder

    def face(self, size: tuple[int, int], mode: str = "RGB") -> Path:
        return self.faces(1, size, mode) / "0.png"

    def photo(self, width: int, height: int, faces: int) -> Path:
        """A blurred backdrop with a grid of people whose faces are 20 pixels wide."""
        path = self.folder / f"photo-{width}x{height}-{faces}.jpg"
        if not path.exists():
            photo = self.portraits[0].crop((200, 0, 320, 200)).resize((width, height))
            columns = int(np.ceil(np.sqrt(faces)))
            for number in range(faces):
                row, column = divmod(number, columns)
                person = self.portraits[number % 2].resize((72, 76), Image.Resampling.BOX)
                photo.paste(person, (column * width // columns + 9, row * height // columns + 9))
            photo.save(path, quality=92)
        return path

    def enlarged(self) -> Path:
        """A result, such as the program must write."""
        path = self.folder / "enlarged.png"
        Image.fromarray(facesr.Upscaler()(np.asarray(self.portraits[0])).image).save(path)
        return path

    def clip(self, seconds: int, size: tuple[int, int] = (352, 288), faces: int = 4) -> Path:
        """The same kind of picture, swaying, with noise, at 25 frames a second."""
        path = self.folder / f"clip-{seconds}-{size[0]}.mp4"
        if not path.exists():
            still = self.photo(size[0] + 16, size[1] + 16, faces)
            sway = f"scale=iw*2:-1,crop={2 * size[0]}:{2 * size[1]}:8+8*sin(t):8+8*cos(t)"
            filters = f"format=rgb24,{sway},scale=iw/2:-1,format=yuv420p,noise=alls=4:allf=t"
            command = ["ffmpeg", "-v", "error", "-loop", "1", "-i", str(still), "-t", str(seconds)]
            subprocess.run([*command, "-vf", filters, "-preset", "veryfast", path], check=True)
        return path

    def walker(self) -> Path:
        """Four seconds from a fixed camera, as a recorder compresses them, of one moving face."""
        path = self.folder / "walker.mp4"
        if not path.exists():
            command: list[str | Path] = ["ffmpeg", "-v", "error"]
            for still in (self.photo(352, 288, 4), self.photo(64, 64, 1)):
                command += ["-loop", "1", "-i", still]
            filters = "overlay=20+60*t:110,format=yuv420p,noise=alls=4:allf=t"
            options = ["-filter_complex", filters, "-t", "4", "-qp", "30"]
            subprocess.run([*command, *options, path], check=True)
        return path
