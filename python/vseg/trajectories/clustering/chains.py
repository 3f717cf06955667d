"""Link two-frame flow vectors into tracks, so that evidence carries from frame to frame."""

from typing import Any

import numpy as np

from vseg.trajectories.table import Indices, TrackTable

REACH = 1.0  # From a chain's end to the vector that continues it, in spacings of the vectors.
MAX_KINK = 0.5  # Change of velocity, in spacings, above which that vector is on another object.


def is_flow(tracks: TrackTable) -> bool:
    """Whether usable tracks are the separate vectors of several pairs of frames."""
    return tracks.n_frames > 2 and len(tracks.frames) == 2 * len(tracks)


def chain_vectors(vectors: TrackTable) -> tuple[TrackTable, Indices]:
    """The chains, and the chain of each vector. A chain moves by the vector nearest to its end."""
    from scipy.spatial import KDTree

    starts, times = vectors.points[::2], vectors.frames[::2]
    moves = vectors.points[1::2] - starts
    order = np.lexsort((*moves.T, *starts.T, times))
    chains, ends = np.empty(len(vectors), np.int64), starts + moves
    is_first = np.ones(len(vectors), bool)
    before, count = order[:0], 0
    for now in np.split(order, np.flatnonzero(np.diff(times[order])) + 1):
        if len(before) and len(now) > 1 and times[before[0]] + 1 == times[now[0]]:
            tree: Any = KDTree(starts[now])
            spacing = np.median(tree.query(starts[now], 2)[0][:, 1])
            gaps, nearest = tree.query(ends[before])
            changes = moves[now[nearest]] - moves[before]
            # The camera's shake changes all velocities alike.
            kinks = np.linalg.norm(changes - np.median(changes, axis=0), axis=1)
            near = np.flatnonzero((gaps <= REACH * spacing) & (kinks <= MAX_KINK * spacing))
            near = near[np.argsort(gaps[near], kind="stable")]
            near = near[np.unique(nearest[near], return_index=True)[1]]
            earlier, later = before[near], now[nearest[near]]
            chains[later], ends[later], is_first[later] = (
                chains[earlier],
                ends[earlier] + moves[later],
                False,
            )
        new = now[is_first[now]]
        chains[new] = np.arange(count, count := count + len(new))
        before = now
    return TrackTable.from_observations(
        np.r_[chains[is_first], chains],
        np.r_[times[is_first], times + 1],
        np.r_[starts[is_first], ends],
    ), chains
