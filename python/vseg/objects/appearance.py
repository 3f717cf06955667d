"""Pictures of a mover, and whether a newcomer clearly looks like them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vseg._core.recognition import describe
from vseg.arrays import Mask, Pixels
from vseg.objects.palette import Palette, colour_bins, likeness, palette_of

MOST_LOOKS = 8
"""In an album."""
QUERY_POINTS, STORED_POINTS = 100, 200
"""Patches of a newcomer, and of each look that they are matched with."""
OWN_REACH = 10
"""Working pixels. Patches that are nearer to each other than this show the same thing."""
CHANCE_AREA = 80
"""Working pixels. A small look has few other parts, and gains this over its area by chance."""
NOISE, FAR = 0.05, 2.0
"""Distances between descriptors: the chance one, and the one that stands for no match."""


@dataclass(frozen=True, eq=False)
class Look:
    """The box around a mover in one frame."""

    lab: Pixels
    mask: Mask

    @cached_property
    def palette(self) -> Palette:
        return palette_of(colour_bins(self.lab)[self.mask])

    def mirrored(self) -> Self:
        return type(self)(self.lab[:, ::-1], self.mask[:, ::-1])

    def patches(self, count: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """SIFT and colour descriptors at random points on the mover, and those points."""
        # Two cars on one road would otherwise match by the road.
        lab = np.where(self.mask[..., None], self.lab, self.lab[self.mask].mean(axis=0))
        inside = np.argwhere(self.mask)[:, ::-1].astype(np.int32)
        points = np.random.default_rng(0).choice(inside, min(count, len(inside)), replace=False)
        return describe(lab.astype(np.uint8), points), points


class Album:
    """A few looks, spread evenly over a mover's life however long it is."""

    def __init__(self) -> None:
        self._looks: list[Look] = []
        self._offered, self._interval = 0, 1

    def offer(self, look: Look) -> None:
        if self._offered % self._interval == 0:
            self._looks.append(look)
        if len(self._looks) > MOST_LOOKS:
            self._looks, self._interval = self._looks[::2], 2 * self._interval
        self._offered += 1

    def likeness(self, look: Look) -> float:
        """Of the colours, in the look that is most alike."""
        return max((likeness(look.palette, each.palette) for each in self._looks), default=0.0)

    def patches(self) -> NDArray[np.float32]:
        return np.vstack([each.patches(STORED_POINTS)[0] for each in self._looks])


class Match:
    """A look's patches, each with its nearest in an album.

    A gain is the mean logarithm of how many times nearer those are than others, so 0 is no better.
    """

    def __init__(self, look: Look, album: Album) -> None:
        patches, points = look.patches(2 * STORED_POINTS)
        self._queries = patches[:QUERY_POINTS]
        self._nearest = _distances(self._queries, album.patches()).min(axis=1)
        apart = np.abs(points[:QUERY_POINTS, None] - points).max(axis=2) >= OWN_REACH
        own = _distances(self._queries, patches).min(axis=1, where=apart, initial=FAR)
        self.gain = self._gain_over(own) - CHANCE_AREA / np.count_nonzero(look.mask)
        """Over the other parts of the look itself, which stand for any object of its colours."""

    def gain_over(self, rivals: Sequence[Album]) -> float:
        stored = np.vstack([each.patches() for each in rivals])
        return self._gain_over(_distances(self._queries, stored).min(axis=1))

    def _gain_over(self, distances: NDArray[np.float32]) -> float:
        return float(np.log((distances + NOISE) / (self._nearest + NOISE)).mean())


def _distances(queries: NDArray[np.float32], stored: NDArray[np.float32]) -> NDArray[np.float32]:
    # einsum, unlike `@`, starts no threads.
    products = np.einsum("ik,jk->ij", queries, stored)
    squares = np.square(queries).sum(axis=1)[:, None] + np.square(stored).sum(axis=1) - 2 * products
    return np.asarray(np.sqrt(np.maximum(squares, 0)), np.float32)
