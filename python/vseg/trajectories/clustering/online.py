"""The methods "aem" and "aem+": feed tracks to the online grouper, a frame at a time."""

import numpy as np

from vseg import _core
from vseg.trajectories.clustering.linking import Linker
from vseg.trajectories.clustering.result import Clustering, unassigned
from vseg.trajectories.table import UNASSIGNED, TrackLabels, TrackTable

RELIABILITIES = {
    "margin": _core.trajectories.Reliability.MARGIN,
    "mean-margin": _core.trajectories.Reliability.MEAN_MARGIN,
    "likelihood": _core.trajectories.Reliability.LIKELIHOOD,
}
MAX_GAP = 10  # Frames for which an unseen track keeps its beliefs.
LASTING = 10  # Frames. A group this old was an object, even if it stops and joins the background.


def cluster_online(tracks: TrackTable, count: int, reliability: str | None) -> Clustering:
    """Each track gets the group that it believed in when it was last seen."""
    measure = RELIABILITIES[reliability] if reliability else _core.trajectories.Reliability.NONE
    grouper = _core.trajectories.OnlineGrouper(count, measure)
    gaps = np.diff(tracks.frames)[np.diff(tracks.owners) == 0] - 1
    store = _core.trajectories.TrackStore(history=2, max_gap=min(int(gaps.max()), MAX_GAP))
    result, history = unassigned(len(tracks)), _History(count)
    live = np.empty(0, np.int64)  # The track at each place of the store.
    by_frame = np.argsort(tracks.frames, kind="stable")
    for rows in np.split(by_frame, np.cumsum(np.bincount(tracks.frames))[:-1]):
        seen, points = tracks.owners[rows], tracks.points[rows]
        _, places, old = np.intersect1d(live, seen, assume_unique=True, return_indices=True)
        positions = np.full((len(live), 2), np.nan, np.float32)
        positions[places] = points[old]
        ids = store.ids()
        store.advance(positions)
        live = np.r_[live[np.searchsorted(ids, store.ids())], np.delete(seen, old)]
        store.add(np.delete(points, old, axis=0))

        grouper.update(store)
        labels = grouper.labels()
        current = (labels != UNASSIGNED) & ~np.isnan(store.positions()[:, 0])
        known = live[current]
        result.labels[known] = history.update(labels[current], result.labels[known])
        result.confidence[known] = grouper.confidence()[current]
    return Clustering(history.final()[result.labels], result.confidence)


class _History:
    """Labels that outlive the groups. A brief group hands its ended tracks on when it merges."""

    def __init__(self, count: int) -> None:
        self._linker, self._is_fixed = Linker(count), count > 0
        self._ages: dict[int, int] = {}
        self._heirs: dict[int, int] = {}

    def update(self, groups: TrackLabels, earlier: TrackLabels) -> TrackLabels:
        """The labels of the tracks of one frame."""
        labels = self._linker.link(groups, earlier)
        ages = {label: self._ages.get(label, 0) + 1 for label in np.unique(labels).tolist()}
        for label in self._ages.keys() - ages.keys():
            survivors = labels[earlier == label]
            if len(survivors) and self._ages[label] < LASTING and not self._is_fixed:
                self._heirs[label] = int(np.bincount(survivors).argmax())
        for label in ages:
            self._heirs.pop(label, None)
        self._ages = ages
        return labels

    def final(self) -> TrackLabels:
        """What each label has become, and then -1 for the tracks without one."""
        final = np.array([*range(self._linker.issued), UNASSIGNED], np.int32)
        for label, heir in reversed(self._heirs.items()):
            final[label] = final[heir]
        return final
