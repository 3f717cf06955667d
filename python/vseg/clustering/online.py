"""The methods "aem" and "aem+": feed tracks to the online grouper, a frame at a time."""

import numpy as np

from vseg import _core
from vseg.clustering.result import Clustering, unassigned
from vseg.tracking.tracks import UNASSIGNED, TrackLabels, Tracks

RELIABILITIES = {
    "margin": _core.motion.Reliability.MARGIN,
    "mean-margin": _core.motion.Reliability.MEAN_MARGIN,
    "likelihood": _core.motion.Reliability.LIKELIHOOD,
}
MAX_GAP = 10  # Frames for which an unseen track keeps its beliefs.


def cluster_online(tracks: Tracks, count: int, reliability: str | None) -> Clustering:
    """Each track gets the group that it believed in when it was last seen."""
    measure = RELIABILITIES[reliability] if reliability else _core.motion.Reliability.NONE
    grouper = _core.motion.OnlineGrouper(count, measure)
    gaps = np.diff(tracks.frames)[np.diff(tracks.owners) == 0] - 1
    store = _core.tracks.TrackStore(history=2, max_gap=min(int(gaps.max()), MAX_GAP))
    result, names = unassigned(len(tracks)), _GroupNames(reuse=count > 0)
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
        result.labels[live[current]] = names.update(grouper.groups())[labels[current]]
        result.confidence[live[current]] = grouper.confidence()[current]
    return Clustering(names.final()[result.labels], result.confidence)


class _GroupNames:
    """Labels that outlive the groups. A merged group's ended tracks follow it."""

    def __init__(self, reuse: bool) -> None:
        self._reuse = reuse
        """Give a new group the name of one that has gone, so that a given count holds."""
        self._live: dict[int, int] = {}
        self._heirs: list[int] = []

    def update(self, groups: list[_core.motion.MotionGroup]) -> TrackLabels:
        """The name of each of the live groups."""
        before = self._live
        self._live = {group.id: before[group.id] for group in groups if group.id in before}
        for group in groups:
            if group.id not in self._live:
                free = set(self._heirs) - set(self._live.values()) if self._reuse else set()
                self._live[group.id] = min(free, default=len(self._heirs))
                if not free:
                    self._heirs.append(len(self._heirs))
            if group.absorbed in before:
                self._heirs[before[group.absorbed]] = self._live[group.id]
        return np.array([self._live[group.id] for group in groups], np.int32)

    def final(self) -> TrackLabels:
        """What each name has become, and then -1 for the tracks without one."""
        heirs = np.array([*self._heirs, UNASSIGNED], np.int32)
        while (heirs[heirs] != heirs).any():
            heirs = heirs[heirs]
        return heirs
