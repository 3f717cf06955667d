"""Collect what a tracker sees in each frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vseg.trajectories.table import Indices, Positions, TrackTable


class Recorder:
    def __init__(self) -> None:
        self._ids: list[Indices] = [np.empty(0, np.int64)]
        self._frames: list[Indices] = [np.empty(0, np.int64)]
        self._points: list[Positions] = [np.empty((0, 2), np.float32)]
        self._n_frames = 0

    def add(self, frame: int, ids: Indices, points: NDArray[Any]) -> None:
        self._ids.append(ids)
        self._frames.append(np.full(len(ids), frame))
        self._points.append(points.astype(np.float32))
        self._n_frames = max(self._n_frames, frame + 1)

    def finish(self) -> TrackTable:
        """The tracks that were seen at least twice, numbered from 0."""
        ids, frames = np.concatenate(self._ids), np.concatenate(self._frames)
        points = np.concatenate(self._points)
        moved = np.bincount(ids) > 1
        kept = moved[ids]
        numbers = np.cumsum(moved)[ids[kept]] - 1
        return TrackTable.from_observations(numbers, frames[kept], points[kept], self._n_frames)
