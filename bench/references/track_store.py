"""Trajectory bookkeeping in pure Python, with the interface of the core's `TrackStore`."""

from collections import deque
from dataclasses import dataclass
from math import isnan, nan
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]


@dataclass(slots=True)
class _Track:
    id: int
    path: deque[Point]
    age: int = 0
    gap: int = 0


class TrackStore:
    def __init__(self, history: int, max_gap: int) -> None:
        self._history, self._max_gap = history, max_gap
        self._tracks: list[_Track] = []
        self._next_id = 0

    def advance(self, points: list[Point]) -> None:
        for track, point in zip(self._tracks, points, strict=True):
            track.path.append(point)
            track.age += 1
            track.gap = track.gap + 1 if isnan(point[0]) else 0
        self._tracks = [track for track in self._tracks if track.gap <= self._max_gap]

    def add(self, points: list[Point]) -> None:
        for point in points:
            self._tracks.append(_Track(self._next_id, deque([point], self._history)))
            self._next_id += 1

    def ids(self) -> list[int]:
        return [track.id for track in self._tracks]

    def matches(self) -> list[tuple[int, float, float, float, float]]:
        """The index, x, y, dx and dy of each track that was seen in the last two frames."""
        found = []
        for index, track in enumerate(self._tracks):
            if track.age > 0:
                (x, y), (new_x, new_y) = track.path[-2], track.path[-1]
                if not isnan(x + new_x):
                    found.append((index, x, y, new_x - x, new_y - y))
        return found

    def replay(self, frames: list[tuple[list[Point], list[Point]]]) -> list[int]:
        counts = []
        for moved, born in frames:
            self.advance(moved)
            self.add(born)
            counts.append(len(self.matches()))
        return counts

    def positions(self, frames_ago: int = 0) -> list[Point]:
        return [
            track.path[-1 - frames_ago] if frames_ago < len(track.path) else (nan, nan)
            for track in self._tracks
        ]
