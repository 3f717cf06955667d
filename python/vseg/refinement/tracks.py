"""What the network has seen of each object. Masks and memories wait on disk."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vseg.arrays import Field, Mask
from vseg.frames.spool import Spool
from vseg.refinement.crops import Corners, Crop, mask_corners, origin_of, pasted
from vseg.refinement.network import MaskPrediction, Memory

STEPS_PER_UNIT = 8  # Of the stored log-odds, which fill a byte.


class StoredMask:
    """One object in one frame."""

    __slots__ = ("_place", "_spool", "area", "box", "crop", "quality")

    def __init__(
        self, crop: Crop, outline: MaskPrediction, memory: Memory, spool: Spool[Any]
    ) -> None:
        self.crop, self.quality, self._spool = crop, outline.quality, spool
        self.box: Corners = mask_corners(outline.mask) + origin_of(crop)
        self.area = int(np.count_nonzero(outline.mask))
        steps = np.ceil(outline.log_odds * STEPS_PER_UNIT).clip(-127, 127).astype(np.int8)
        self._place = spool.size  # It only grows, so this key and the next are new.
        spool[self._place] = zlib.compress(steps.tobytes(), level=1)
        spool[self._place + 1] = memory

    def log_odds(self) -> Field:
        """On the crop."""
        steps = np.frombuffer(zlib.decompress(self._spool[self._place]), np.int8)
        rows = self.crop[0].stop - self.crop[0].start
        return np.divide(steps.reshape(rows, -1), STEPS_PER_UNIT, dtype=np.float32)

    def mask(self, shape: tuple[int, ...]) -> Mask:
        return pasted(self.log_odds() > 0, self.crop, shape)

    def memory(self) -> Memory:
        return self._spool[self._place + 1]


@dataclass(eq=False)
class Masklet:
    """One object, followed from one key frame."""

    id: int
    key: int
    span: range
    """The frames in which it may be."""
    looks: dict[int, StoredMask | None] = field(default_factory=dict)
    """By frame. None where the network looked and did not find it."""

    def coincides_with(self, other: "Masklet") -> bool:
        return any(seen and other.looks.get(index) for index, seen in self.looks.items())

    def nearest(self, index: int, count: int) -> list[tuple[int, StoredMask]]:
        """The sightings closest in time to a frame, the closest first."""
        found = [(other, seen) for other, seen in self.looks.items() if seen and other != index]
        return sorted(found, key=lambda each: abs(each[0] - index))[:count]
