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
HISTORY = 31  # Frames by which groups are joined into bodies.
JOIN_INTERVAL = 5  # Frames. In between, each group keeps to the body of most of its tracks.
MAX_GAP = 10  # Frames for which an unseen track keeps its beliefs.
LASTING = 10  # Frames. A group this old was an object, even if it stops and joins the background.


def cluster_online(
    tracks: TrackTable, count: int, reliability: str | None, seed: int
) -> Clustering:
    """Each track gets the body of the group that it believed in when it was last seen."""
    measure = RELIABILITIES[reliability] if reliability else _core.trajectories.Reliability.NONE
    grouper = _core.trajectories.OnlineGrouper(count, measure)
    gaps = np.diff(tracks.frames)[np.diff(tracks.owners) == 0] - 1
    store = _core.trajectories.TrackStore(HISTORY, max_gap=min(int(gaps.max()), MAX_GAP))
    result, history = unassigned(len(tracks)), _History(count)
    live = np.empty(0, np.int64)  # The track at each place of the store.
    is_doubted = False
    by_frame = np.argsort(tracks.frames, kind="stable")
    for frame, rows in enumerate(np.split(by_frame, np.cumsum(np.bincount(tracks.frames))[:-1])):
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
        known, groups = live[current], labels[current]
        bodies = _commonest(groups, result.labels[known])
        is_due = (bodies == UNASSIGNED).any() or frame == tracks.n_frames - 1
        if is_due or frame % JOIN_INTERVAL == 0:
            joined = grouper.bodies(store, count, seed)[groups]
            # A mixed group can bridge two bodies for a moment, so a merger must be found twice.
            merges = len(np.unique(joined)) < len(np.unique(bodies))
            is_doubted = merges and not (is_due or is_doubted)
            bodies = bodies if is_doubted else joined
        result.labels[known] = history.update(bodies, result.labels[known], groups)
        result.confidence[known] = grouper.confidence()[current]
    return Clustering(history.final()[result.labels], result.confidence)


def _commonest(groups: TrackLabels, labels: TrackLabels) -> TrackLabels:
    """For each track, the place among the labels of the commonest in its group; -1 without any."""
    names, places = np.unique(np.r_[UNASSIGNED, labels], return_inverse=True)
    shape = groups.max(initial=0) + 1, len(names)
    votes = np.bincount(groups * shape[1] + places[1:], minlength=np.prod(shape)).reshape(shape)
    votes[:, 0] = 0
    winners = np.unique(np.r_[0, votes.argmax(axis=1)], return_inverse=True)[1][1:]
    return np.asarray(winners[groups] - 1, np.int32)


class _History:
    """Labels that outlive the groups. A brief group hands its ended tracks on when it merges."""

    def __init__(self, count: int) -> None:
        self._linker, self._is_fixed = Linker(count), count > 0
        self._ages: dict[int, int] = {}
        self._heirs: dict[int, int] = {}

    def update(self, bodies: TrackLabels, earlier: TrackLabels, groups: TrackLabels) -> TrackLabels:
        """The labels of the tracks of one frame. `groups` count from the oldest."""
        # When a body splits, the part that was there first keeps the label.
        labels = self._linker.link(bodies, earlier, 1 / (1.0 + groups))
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
