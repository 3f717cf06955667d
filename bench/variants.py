"""The clips of people and animals in other forms, since one clip's IDF1 can swing by 15 points.

python -m bench.variants FOLDER
python -m bench.scenes people animals --root FOLDER/scenes
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from bench.datasets import data_folder
from vseg.arrays import Pixels
from vseg.io import open_source


@dataclass(frozen=True)
class Variant:
    mirrored: bool = False
    step: int = 1
    """Between frames. -1 plays the clip backward."""
    scale: float = 1
    margin: float = 0
    """The share of the picture that is cut off each side."""

    def images(self, video: Path) -> Iterator[Pixels]:
        frames = (self._image(frame.image) for frame in open_source(video))
        return reversed(list(frames)) if self.step < 0 else islice(frames, 0, None, self.step)

    def truth(self, rows: np.ndarray, size: tuple[int, int], length: int) -> np.ndarray:
        """Of boxes or points. A box that is mostly cut off is not scored."""
        rows = rows[rows[:, 0] % self.step == 0]
        rows[:, 0] = length - 1 - rows[:, 0] if self.step < 0 else rows[:, 0] // self.step
        corner = np.rint(self.margin * np.array(size))
        limit, has_boxes = size - 2 * corner, rows.shape[1] > 4
        low = rows[:, 2:4] - corner
        high = low + (rows[:, 4:6] if has_boxes else 1)
        area = (high - low).prod(axis=1)
        if self.margin:
            low, high = low.clip(0, limit), high.clip(0, limit)
        shown = (high - low).prod(axis=1) / area
        if self.mirrored:
            low[:, 0], high[:, 0] = limit[0] - high[:, 0], limit[0] - low[:, 0]
        rows[:, 2:4] = self.scale * low
        if has_boxes:
            rows[:, 4:6] = self.scale * (high - low)
            rows[:, 6] *= shown > 0.5
        return rows[shown > 0]

    def _image(self, image: Pixels) -> Pixels:
        height, width = image.shape[:2]
        top, left = round(self.margin * height), round(self.margin * width)
        image = image[top : height - top, left : width - left]
        image = cv2.flip(image, 1) if self.mirrored else image
        image = cv2.resize(image, None, fx=self.scale, fy=self.scale)
        return image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]


VARIANTS = {
    "mirrored": Variant(mirrored=True),
    "reversed": Variant(step=-1),
    "rescaled": Variant(scale=0.6),
    "cropped": Variant(margin=0.1),
    "half-rate": Variant(step=2),
}


def write_variant(clip: Path, variant: Variant, folder: Path) -> None:
    folder.mkdir(parents=True)
    video = clip / "video.mp4"
    with av.open(video) as original, av.open(folder / "video.mp4", "w") as container:
        given = original.streams.video[0]
        size, length = (given.width, given.height), given.frames
        rate = Fraction(given.average_rate) / abs(variant.step)
        stream = container.add_stream("h264", rate, {"crf": "16", "preset": "superfast"})
        for index, image in enumerate(variant.images(video)):
            if index == 0:
                stream.height, stream.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(image))))
        container.mux(stream.encode())
    for table in clip.glob("*.csv"):
        header = table.read_text().partition("\n")[0]
        rows = variant.truth(np.loadtxt(table, delimiter=",", skiprows=1), size, length)
        np.savetxt(folder / table.name, rows, "%g", ",", header=header, comments="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="A new folder for the clips.")
    folder, data = parser.parse_args().folder, data_folder()
    for group in ("people", "animals"):
        for clip in sorted(data.glob(f"*/{group}/*")):
            for name, variant in VARIANTS.items():
                write_variant(clip, variant, folder / f"{clip.relative_to(data)}-{name}")


if __name__ == "__main__":
    main()
