"""What the network has seen of each object. Masks and memories wait on disk."""

import pickle
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vseg.arrays import Field, Mask
from vseg.io.atomic import writing
from vseg.refinement.crops import Corners, Crop, corners_of, origin_of, pasted
from vseg.refinement.network import Memory, Outline

STEPS_PER_UNIT = 8  # Of the stored log-odds, which fill a byte.


class Sighting:
    """One object in one frame."""

    __slots__ = ("_path", "area", "box", "crop", "quality")

    def __init__(self, crop: Crop, outline: Outline, memory: Memory, path: Path) -> None:
        self.crop, self.quality, self._path = crop, outline.quality, path
        self.box: Corners = corners_of(outline.mask) + origin_of(crop)
        self.area = int(np.count_nonzero(outline.mask))
        steps = np.ceil(outline.log_odds * STEPS_PER_UNIT).clip(-127, 127).astype(np.int8)
        with writing(path.parent), path.open("wb") as file:
            pickle.dump(zlib.compress(steps.tobytes(), level=1), file)
            pickle.dump(memory, file)

    def log_odds(self) -> Field:
        """On the crop."""
        with self._path.open("rb") as file:
            steps = np.frombuffer(zlib.decompress(pickle.load(file)), np.int8)
        rows = self.crop[0].stop - self.crop[0].start
        return np.divide(steps.reshape(rows, -1), STEPS_PER_UNIT, dtype=np.float32)

    def mask(self, shape: tuple[int, ...]) -> Mask:
        return pasted(self.log_odds() > 0, self.crop, shape)

    def memory(self) -> Memory:
        with self._path.open("rb") as file:
            pickle.load(file)
            return pickle.load(file)


@dataclass(eq=False)
class Track:
    """One object, followed from one key frame."""

    id: int
    key: int
    span: range
    """The frames in which it may be."""
    looks: dict[int, Sighting | None] = field(default_factory=dict)
    """By frame. None where the network looked and did not find it."""

    def nearest(self, index: int, count: int) -> list[tuple[int, Sighting]]:
        """The sightings closest in time to a frame, the closest first."""
        found = [(other, seen) for other, seen in self.looks.items() if seen and other != index]
        return sorted(found, key=lambda each: abs(each[0] - index))[:count]
