"""Labelling features by their nearest exemplars (Zhao 2019, section 8.3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vseg._core.recognition import FeatureIndex
from vseg.recognition.classes import BACKGROUND
from vseg.recognition.features import Vectors

RATIO = 0.8
"""Lowe's bound on the distance to the nearest object over that to the second nearest."""
UNMATCHED = -1
LEAVES = 12
"""Of an index to scan. Nine queries in ten then get their true nearest neighbour."""
RANKS = 3
"""The nearest classes that are kept for each feature."""
FAR = 2.0
"""It stands for the distance to a class of which no exemplar is near."""


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """For each feature, its nearest exemplars in the `RANKS` nearest classes and the background."""

    classes: NDArray[np.int32]
    """(N, RANKS) labels, nearest first; `UNMATCHED` where there are fewer."""
    distances: NDArray[np.float32]
    """(N, RANKS)."""
    offsets: NDArray[np.float32]
    """(N, RANKS, 2) x and y of the exemplars from the middles of their objects."""
    background: NDArray[np.float32]
    """(N,) distances."""

    def labels(self) -> NDArray[np.int32]:
        """The nearest class, or `BACKGROUND`; `UNMATCHED` where the ratio test fails."""
        nearest, second = self.distances[:, 0], self.distances[:, 1]
        labels = np.full(len(nearest), UNMATCHED, np.int32)
        labels[self.background < RATIO * nearest] = BACKGROUND
        clear = nearest < RATIO * np.minimum(second, self.background)
        return np.where(clear, self.classes[:, 0], labels)


@dataclass(frozen=True, eq=False)
class Exemplars:
    """Features that were seen on the classes and on the background."""

    features: NDArray[np.float16]
    offsets: NDArray[np.float16]
    """Working pixels from the middle of the object."""
    labels: NDArray[np.uint8]

    def match(self, features: Vectors) -> Matches:
        objects, background = self._indices
        found, distances = objects.nearest(features, RANKS, LEAVES)
        rows = np.flatnonzero(self.labels != BACKGROUND)[found]
        return Matches(
            np.where(found >= 0, self.labels[rows].astype(np.int32), UNMATCHED),
            np.minimum(distances, FAR),
            self.offsets[rows].astype(np.float32),
            np.minimum(background.nearest(features, 1, LEAVES)[1][:, 0], FAR),
        )

    @cached_property
    def radii(self) -> NDArray[np.float64]:
        """By label: the root mean square of the offsets, and at least a pixel."""
        squares = np.square(self.offsets.astype(np.float64)).sum(axis=1)
        means = np.bincount(self.labels, squares) / np.maximum(np.bincount(self.labels), 1)
        return np.asarray(np.sqrt(np.maximum(means, 1)), np.float64)

    @cached_property
    def _indices(self) -> list[FeatureIndex]:
        return [
            FeatureIndex(self.features[part].astype(np.float32), self.labels[part].astype(np.int32))
            for part in (self.labels != BACKGROUND, self.labels == BACKGROUND)
        ]
