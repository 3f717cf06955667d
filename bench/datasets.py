"""The clips that the benchmarks score, read from the folder that `VSEG_DATA` names.

Frames and truths are decoded when they are asked for, so a list of clips costs no memory.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, overload

import cv2
import numpy as np
from PIL import Image

from vseg.arrays import Labels, Pixels
from vseg.demo import Mover, Scene, glide
from vseg.evaluation import VOID
from vseg.evaluation.folders import read_cdnet_truth

DAVIS_12 = (
    "blackswan",
    "bmx-trees",
    "breakdance",
    "car-roundabout",
    "cows",
    "dog",
    "drift-chicane",
    "goat",
    "kite-surf",
    "motocross-jump",
    "parkour",
    "soapbox",
)
"""The clips of the DAVIS 2016 validation set that the published figures use."""
DAVIS_14 = tuple(sorted((*DAVIS_12, "bear", "surf")))
"""With two clips of the training set."""

GUESTS_AND_HOSTS = (
    ("dog", "cows"),
    ("goat", "blackswan"),
    ("car-roundabout", "breakdance"),
    ("parkour", "bear"),
)
COMPOSED_LENGTH = 40  # Frames.
GUEST_SPEED = 10  # Pixels a frame, leftwards.
HOST_ID, GUEST_ID = 1, 2

T = TypeVar("T")


class Lazy(Sequence[T]):
    """A sequence that makes each item when it is asked for. Its slices are lazy too."""

    def __init__(self, make: Callable[[int], T], indices: range) -> None:
        self._make, self._indices = make, indices

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, key: int) -> T: ...
    @overload
    def __getitem__(self, key: slice) -> "Lazy[T]": ...
    def __getitem__(self, key: int | slice) -> "T | Lazy[T]":
        if isinstance(key, slice):
            return Lazy(self._make, self._indices[key])
        return self._make(self._indices[key])


@dataclass(frozen=True)
class Clip:
    """RGB frames, which `vseg.segment` accepts as they are, and one truth for each."""

    name: str
    frames: Sequence[Pixels]
    truths: Sequence[Labels]
    """0 is background, objects count from 1, and `VOID` is left out."""
    folder: Path | None = None
    """The frames' files, where the clip is used unaltered."""


def data_folder() -> Path:
    """The folder that `VSEG_DATA` names."""
    folder = os.environ.get("VSEG_DATA")
    if not folder or not Path(folder).is_dir():
        raise SystemExit(
            "set VSEG_DATA to the folder of the benchmark data; see docs/development.md"
        )
    return Path(folder)


def davis(names: Iterable[str] = DAVIS_12) -> list[Clip]:
    """DAVIS 2016 clips. Score them with `davis2016`."""
    return [_davis(name) for name in names]


def cropped_davis(names: Iterable[str] = DAVIS_12) -> list[Clip]:
    """The wider side of a vertical cut at the median x of the object's centroid.

    Score them with `davis2016(..., skip_empty=True)`.
    """
    return [_cropped(clip) for clip in davis(names)]


def enlarged_davis(size: tuple[int, int], names: Iterable[str] = DAVIS_12) -> list[Clip]:
    """DAVIS clips resized to a width and height. Score them with `davis2016`."""
    return [
        Clip(
            clip.name,
            _mapped(clip.frames, lambda image: _resized(image, size, cv2.INTER_CUBIC)),
            _mapped(clip.truths, lambda truth: _resized_truth(truth, size)),
        )
        for clip in davis(names)
    ]


def crowd(length: int) -> Scene:
    """Rendered: 100 objects of 24x24 pixels."""
    places = [(45 + 80 * (n % 10), 25 + 46 * (n // 10)) for n in range(100)]
    movers = [Mover(glide(at, (1.5 - n % 3, 0.3)), size=(24, 24)) for n, at in enumerate(places)]
    return Scene(movers, size=(854, 480), length=length, noise=1)


def composed() -> list[Clip]:
    """Four clips in which a half-size guest object slides over the host's lower half.

    The guest's frame starts flush with the right edge. Score them with `davis2017`.
    """
    return [_composed(_davis(guest), _davis(host)) for guest, host in GUESTS_AND_HOSTS]


def cdnet(names: Iterable[str] = ("highway", "office")) -> list[Clip]:
    """CDnet 2014 excerpts; frames that are not scored are all void. Score them with `cdnet_f`."""
    return [_cdnet(name) for name in names]


def _davis(name: str) -> Clip:
    root = data_folder() / "davis2016"
    folder = root / "JPEGImages/480p" / name
    masks = sorted((root / "Annotations/480p" / name).glob("*.png"))
    if not masks:
        raise SystemExit(f"{root} has no clip named {name}")
    frames = _mapped(masks, lambda mask: _read(folder / f"{mask.stem}.jpg", "RGB"))
    truths = _mapped(masks, lambda mask: (_read(mask, "L") > 0).astype(np.int32))
    return Clip(name, frames, truths, folder)


def _cropped(clip: Clip) -> Clip:
    centroids = [np.nonzero(truth)[1].mean() for truth in clip.truths if truth.any()]
    cut, width = int(np.median(centroids)), clip.truths[0].shape[1]
    side = np.s_[:, :cut] if cut > width - cut else np.s_[:, cut:]
    return Clip(
        clip.name,
        _mapped(clip.frames, lambda image: image[side].copy()),
        _mapped(clip.truths, lambda truth: truth[side].copy()),
    )


def _composed(guest: Clip, host: Clip) -> Clip:
    height, width = host.truths[0].shape
    half = (width // 2, height // 2)

    def paste(index: int, canvas: np.ndarray, values: np.ndarray) -> np.ndarray:
        left = width - half[0] - GUEST_SPEED * index
        inside = _resized_truth(guest.truths[index], half) > 0
        canvas[height - half[1] :, left : left + half[0]][inside] = values[inside]
        return canvas

    def frame(index: int) -> Pixels:
        return paste(index, host.frames[index], _resized(guest.frames[index], half, cv2.INTER_AREA))

    def truth(index: int) -> Labels:
        return paste(index, host.truths[index] * HOST_ID, np.full(half[::-1], GUEST_ID))

    indices = range(COMPOSED_LENGTH)
    return Clip(f"{guest.name} on {host.name}", Lazy(frame, indices), Lazy(truth, indices))


def _cdnet(name: str) -> Clip:
    root = data_folder() / "cdnet2014" / name
    first, last = map(int, (root / "temporalROI.txt").read_text().split())
    files = sorted((root / "input").glob("in*.jpg"))
    shape = _read(files[0], "L").shape

    def truth(file: Path) -> Labels:
        number = int(file.stem.removeprefix("in"))
        if not first <= number <= last:
            return np.full(shape, VOID, np.int32)
        return read_cdnet_truth(root / "groundtruth" / f"gt{number:06d}.png")

    frames = _mapped(files, lambda file: _read(file, "RGB"))
    return Clip(name, frames, _mapped(files, truth), root / "input")


def _mapped(items: Sequence, function: Callable[..., T]) -> Lazy[T]:
    return Lazy(lambda index: function(items[index]), range(len(items)))


def _read(path: Path, mode: str) -> Pixels:
    with Image.open(path) as image:
        return np.array(image.convert(mode))


def _resized(image: Pixels, size: tuple[int, int], interpolation: int) -> Pixels:
    return cv2.resize(image, size, interpolation=interpolation)


def _resized_truth(truth: Labels, size: tuple[int, int]) -> Labels:
    return (cv2.resize(truth.astype(np.float32), size) >= 0.5).astype(np.int32)
