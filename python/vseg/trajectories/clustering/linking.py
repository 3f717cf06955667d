"""Keep the labels of groups from one window or frame to the next, by the tracks that they share."""

import numpy as np
from numpy.typing import NDArray

from vseg.trajectories.table import UNASSIGNED, TrackLabels

LEAST_OVERLAP = 0.3  # Of the larger of two groups, in tracks that have both labels.


class Linker:
    def __init__(self, count: int) -> None:
        """With a `count` above 0, all labels stay below it."""
        self._count = count
        self.issued = count
        """Labels so far."""

    def link(
        self, groups: TrackLabels, earlier: TrackLabels, weights: NDArray[np.float64] | None = None
    ) -> TrackLabels:
        """Turn the tracks' new `groups` into their `earlier` labels, or into unused ones."""
        from scipy.optimize import linear_sum_assignment

        both = (groups != UNASSIGNED) & (earlier != UNASSIGNED)
        labels = np.arange(self._count) if self._count else np.unique(earlier[both])
        shape = (groups.max(initial=UNASSIGNED) + 1, len(labels))
        cells = groups[both] * len(labels) + np.searchsorted(labels, earlier[both])
        shared = np.bincount(
            cells, None if weights is None else weights[both], minlength=shape[0] * shape[1]
        ).reshape(shape)
        rows, columns = linear_sum_assignment(shared, maximize=True)
        larger = np.maximum(shared.sum(axis=1)[rows], shared.sum(axis=0)[columns])
        linked = (shared[rows, columns] > LEAST_OVERLAP * larger) | (self._count > 0)
        names = np.full(shape[0] + 1, UNASSIGNED, np.int32)  # The last is for no group.
        names[rows[linked]] = labels[columns[linked]]
        new = np.flatnonzero(names[:-1] == UNASSIGNED)
        names[new] = self.issued + np.arange(len(new))
        self.issued += len(new)
        return names[groups]
