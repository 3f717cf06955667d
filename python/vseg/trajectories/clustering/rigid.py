"""The method "rigid". The core clusters a window of frames; a long clip takes several."""

import numpy as np

from vseg import _core
from vseg.trajectories.clustering.linking import Linker
from vseg.trajectories.clustering.result import Clustering, unassigned
from vseg.trajectories.table import UNASSIGNED, TrackTable

# A window lasts a few typical tracks: in a longer one, the core's sample would be spread too thin.
WINDOW_TRACKS = 3
SHORTEST_WINDOW, LONGEST_WINDOW = 24, 120  # Frames.


def cluster_rigid(tracks: TrackTable, count: int, seed: int) -> Clustering:
    """`count` is the number of groups, or 0 to find it."""
    span = int(np.clip(WINDOW_TRACKS * np.median(tracks.lengths), SHORTEST_WINDOW, LONGEST_WINDOW))
    if tracks.n_frames <= span:
        return Clustering(
            *_core.trajectories.cluster_rigid(tracks.to_array(), min(count, len(tracks)), seed)
        )

    result, evidence = unassigned(len(tracks)), np.zeros(len(tracks))
    latest = np.full(len(tracks), UNASSIGNED, np.int32)  # The labels in the last window of each.
    by_frame = np.argsort(tracks.frames, kind="stable")
    frame_starts = np.r_[0, np.cumsum(np.bincount(tracks.frames))]
    windows = int(np.ceil(2 * tracks.n_frames / span)) - 1  # They overlap by half.
    linker = Linker(count)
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
        groups, confidence = _core.trajectories.cluster_rigid(table, min(count, len(members)), seed)
        latest[members] = linker.link(groups, latest[members])
        # A track takes its label from the window that shows it longest and is surest.
        better = lengths * confidence > evidence[members]
        evidence[members[better]] = (lengths * confidence)[better]
        result.labels[members[better]] = latest[members[better]]
        result.confidence[members[better]] = confidence[better]
    return result
