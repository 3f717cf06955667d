"""Pictures of an object, and whether a newcomer clearly looks like them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vseg._core.engine import palette_of
from vseg._core.recognition import describe
from vseg.arrays import Mask, Palette, Pixels
from vseg.engine.palette import colour_similarity

MOST_CROPS = 8
"""In a gallery."""
QUERY_POINTS, STORED_POINTS = 100, 200
"""Patches of a newcomer, and of each crop that they are matched with."""
OWN_REACH = 10
"""Working pixels. Patches that are nearer to each other than this show the same thing."""
CHANCE_AREA = 80
"""Working pixels. A small crop has few other parts, and gains this over its area by chance."""
NOISE, FAR = 0.05, 2.0
"""Distances between descriptors: the chance one, and the one that stands for no match."""


@dataclass(frozen=True, eq=False)
class ObjectCrop:
    """The box around an object in one frame."""

    lab: Pixels
    mask: Mask

    @cached_property
    def palette(self) -> Palette:
        return palette_of(self.lab, self.mask)

    def mirrored(self) -> Self:
        return type(self)(self.lab[:, ::-1], self.mask[:, ::-1])

    def patches(self, count: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """SIFT and colour descriptors at random points on the object, and those points."""
        # Two cars on one road would otherwise match by the road.
        lab = np.where(self.mask[..., None], self.lab, self.lab[self.mask].mean(axis=0))
        inside = np.argwhere(self.mask)[:, ::-1].astype(np.int32)
        points = np.random.default_rng(0).choice(inside, min(count, len(inside)), replace=False)
        return describe(lab.astype(np.uint8), points), points


class Gallery:
    """A few crops, spread evenly over an object's life however long it is."""

    def __init__(self) -> None:
        self._crops: list[ObjectCrop] = []
        self._offered, self._interval = 0, 1

    def offer(self, crop: ObjectCrop) -> None:
        if self._offered % self._interval == 0:
            self._crops.append(crop)
        if len(self._crops) > MOST_CROPS:
            self._crops, self._interval = self._crops[::2], 2 * self._interval
        self._offered += 1

    def similarity(self, crop: ObjectCrop) -> float:
        """Of the colours, in the crop that is most alike."""
        return max(
            (colour_similarity(crop.palette, each.palette) for each in self._crops), default=0.0
        )

    def patches(self) -> NDArray[np.float32]:
        return np.vstack([each.patches(STORED_POINTS)[0] for each in self._crops])


class Match:
    """A crop's patches, each with its nearest in a gallery.

    A gain is the mean logarithm of how many times nearer those are than others, so 0 is no better.
    """

    def __init__(self, crop: ObjectCrop, gallery: Gallery) -> None:
        patches, points = crop.patches(2 * STORED_POINTS)
        self._queries = patches[:QUERY_POINTS]
        self._nearest = _distances(self._queries, gallery.patches()).min(axis=1)
        apart = np.abs(points[:QUERY_POINTS, None] - points).max(axis=2) >= OWN_REACH
        own = _distances(self._queries, patches).min(axis=1, where=apart, initial=FAR)
        self.gain = self._gain_over(own) - CHANCE_AREA / np.count_nonzero(crop.mask)
        """Over the other parts of the crop itself, which stand for any object of its colours."""

    def gain_over(self, rivals: Sequence[Gallery]) -> float:
        stored = np.vstack([each.patches() for each in rivals])
        return self._gain_over(_distances(self._queries, stored).min(axis=1))

    def _gain_over(self, distances: NDArray[np.float32]) -> float:
        return float(np.log((distances + NOISE) / (self._nearest + NOISE)).mean())


def _distances(queries: NDArray[np.float32], stored: NDArray[np.float32]) -> NDArray[np.float32]:
    # einsum, unlike `@`, starts no threads.
    products = np.einsum("ik,jk->ij", queries, stored)
    squares = np.square(queries).sum(axis=1)[:, None] + np.square(stored).sum(axis=1) - 2 * products
    return np.asarray(np.sqrt(np.maximum(squares, 0)), np.float32)
