"""Count crossings by the quarter hour, or by any other interval."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Self

from vseg.errors import VsegError
from vseg.io.time_of_day import time_of_day
from vseg.measuring.counting import Crossing
from vseg.measuring.shapes import Line

DAY = 86400  # Seconds.
MOST_INTERVALS = 100_000
SLIVER = 0.01  # Seconds. An interval that the footage enters by less is only a rounded timestamp.


@dataclass(frozen=True, slots=True)
class IntervalCount:
    """A row of `counts.csv`."""

    start: float
    end: float
    line: str
    name: str | None
    direction: str
    count: int
    time_of_day: str | None
    """Of `start`."""


@dataclass(frozen=True)
class Intervals:
    edges: list[float]
    """Seconds of the input. The first and the last are the footage's own ends."""
    clock: datetime | None
    """The time of day at 0 seconds."""

    @classmethod
    def covering(cls, start: float, end: float, every: float, clock: datetime | None) -> Self:
        """Where the time of day is known, quarter hours are the clock's and not the file's."""
        if (end - start) / every > MOST_INTERVALS:
            raise VsegError(f"every {every:g} s makes over {MOST_INTERVALS:,} intervals")
        offset = 0.0
        if clock and DAY % every == 0:
            midnight = clock.replace(hour=0, minute=0, second=0, microsecond=0)
            offset = (clock - midnight).total_seconds()
        first, last = (start + offset + SLIVER) / every, (end + offset - SLIVER) / every
        inner = (n * every - offset for n in range(math.floor(first) + 1, math.ceil(last)))
        return cls([start, *inner, end], clock)

    def count(
        self, crossings: Iterable[Crossing], lines: Sequence[Line], names: Sequence[str | None]
    ) -> list[IntervalCount]:
        """A row for each interval, line, class and direction, with zeros."""
        starts = self.edges[:-1]
        counts = Counter(
            (starts[bisect_right(starts, each.time) - 1], each.line, each.name, each.direction)
            for each in crossings
        )
        kinds = [(line.name, n, way) for line in lines for n in names for way in line.directions]
        return [
            IntervalCount(start, end, *kind, counts[start, *kind], time_of_day(self.clock, start))
            for start, end in pairwise(self.edges)
            for kind in kinds
        ]
