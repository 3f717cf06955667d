"""The method "rigid". The core clusters a window of frames; a long clip takes several."""

import numpy as np

from vseg import _core
from vseg.clustering.result import Clustering, unassigned
from vseg.tracking.tracks import UNASSIGNED, Indices, TrackLabels, Tracks

# A window lasts a few typical tracks: in a longer one, the core's sample would be spread too thin.
WINDOW_TRACKS = 3
SHORTEST_WINDOW, LONGEST_WINDOW = 24, 120  # Frames.
LEAST_OVERLAP = 0.3  # Of two groups' tracks in both windows, for them to be one body.


def cluster_rigid(tracks: Tracks, count: int) -> Clustering:
    """`count` is the number of groups, or 0 to find it."""
    span = int(np.clip(WINDOW_TRACKS * np.median(tracks.lengths), SHORTEST_WINDOW, LONGEST_WINDOW))
    if tracks.n_frames <= span:
        return Clustering(*_core.motion.cluster_rigid(tracks.to_array(), min(count, len(tracks))))

    result, evidence = unassigned(len(tracks)), np.zeros(len(tracks))
    latest = np.full(len(tracks), UNASSIGNED, np.int32)  # The labels in the last window of each.
    by_frame = np.argsort(tracks.frames, kind="stable")
    frame_starts = np.r_[0, np.cumsum(np.bincount(tracks.frames))]
    windows = int(np.ceil(2 * tracks.n_frames / span)) - 1  # They overlap by half.
    next_label = 0
    for first in np.linspace(0, tracks.n_frames - span, windows).astype(int):
        rows = by_frame[frame_starts[first] : frame_starts[first + span]]
        members, owners, lengths = np.unique(
            tracks.owners[rows], return_inverse=True, return_counts=True
        )
        table = np.full((len(members), span, 2), np.nan, np.float32)
        table[owners, tracks.frames[rows] - first] = tracks.points[rows]
        members, table, lengths = members[lengths > 1], table[lengths > 1], lengths[lengths > 1]
        if len(members) == 0:
            continue
        groups, confidence = _core.motion.cluster_rigid(table, min(count, len(members)))
        names = _continued(groups, latest[members], count)
        new = names == UNASSIGNED
        names[new] = np.arange(next_label, next_label := next_label + new.sum())
        latest[members] = np.append(names, UNASSIGNED)[groups]
        # A track takes its label from the window that shows it longest and is surest.
        better = lengths * confidence > evidence[members]
        evidence[members[better]] = (lengths * confidence)[better]
        result.labels[members[better]] = latest[members[better]]
        result.confidence[members[better]] = confidence[better]
    return result


def _continued(groups: TrackLabels, earlier: TrackLabels, count: int) -> Indices:
    """For each group of a window, the earlier label that it continues, or -1."""
    from scipy.optimize import linear_sum_assignment

    both = (groups != UNASSIGNED) & (earlier != UNASSIGNED)
    labels = np.arange(count) if count else np.unique(earlier[both])
    shared = np.zeros((groups.max() + 1, len(labels)))
    np.add.at(shared, (groups[both], np.searchsorted(labels, earlier[both])), 1)
    rows, columns = linear_sum_assignment(shared, maximize=True)
    larger = np.maximum(shared.sum(axis=1)[rows], shared.sum(axis=0)[columns])
    linked = (shared[rows, columns] > LEAST_OVERLAP * larger) | (count > 0)
    names = np.full(len(shared), UNASSIGNED)
    names[rows[linked]] = labels[columns[linked]]
    return names
