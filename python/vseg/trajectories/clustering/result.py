"""What clustering gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vseg.trajectories.table import UNASSIGNED, TrackLabels


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: TrackLabels
    """(N,) groups from 0, the largest first; -1 for outliers and tracks that never make a step."""
    confidence: NDArray[np.float32]
    """(N,) from 0 to 1: how clearly a track's group beats the others. 0 without a group."""

    @property
    def n_motions(self) -> int:
        return int(self.labels.max(initial=UNASSIGNED)) + 1


def unassigned(count: int) -> Clustering:
    """Arrays to fill in for `count` tracks."""
    return Clustering(np.full(count, UNASSIGNED, np.int32), np.zeros(count, np.float32))


def largest_first(result: Clustering) -> Clustering:
    """Number the groups from 0 without gaps, by falling size."""
    sizes = np.bincount(result.labels + 1)[1:]
    numbers = np.argsort(np.argsort(-sizes, kind="stable"))
    return Clustering(
        np.append(numbers, UNASSIGNED).astype(np.int32)[result.labels], result.confidence
    )
