"""Count the paths that cross a line, and time those that stay in a zone."""

from dataclasses import dataclass

import numpy as np

from vseg.measuring.paths import Sample
from vseg.measuring.shapes import Line, Zone


@dataclass(frozen=True, slots=True)
class Crossing:
    """A row of `crossings.csv`."""

    line: str
    id: int
    name: str | None
    frame: int
    """The first one on the far side."""
    time: float
    direction: str
    """"left" or "right" for a line that is steeper than a diagonal, else "up" or "down"."""
    x: float
    y: float


@dataclass(slots=True)
class ZoneStay:
    """A row of `zones.csv`: all visits of one object to one zone."""

    zone: str
    id: int
    name: str | None
    entries: int
    seconds: float
    first_time: float
    last_time: float


class LineCounter:
    """A crossing counts once the object is clear of the line, or its path ends on the far side."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._unconfirmed: dict[int, Crossing] = {}
        self.crossings: list[Crossing] = []

    def add(self, sample: Sample) -> None:
        id, offset = sample.object.id, self._line.offset(sample.point)
        if crossing := self._crossing(sample, offset):
            earlier = self._unconfirmed.pop(id, None)
            if earlier is None or earlier.direction == crossing.direction:
                self._unconfirmed[id] = crossing
        if id in self._unconfirmed and (abs(offset) > sample.radius or sample.after is None):
            self.crossings.append(self._unconfirmed.pop(id))

    def _crossing(self, sample: Sample, offset: float) -> Crossing | None:
        line, before, obj = self._line, sample.before, sample.object
        if before is None or ((earlier := line.offset(before.point)) >= 0) == (offset >= 0):
            return None
        start, end = np.array([(each.time, *each.point) for each in (before, sample)])
        time, x, y = (start + earlier / (earlier - offset) * (end - start)).tolist()
        if not line.spans((x, y)):
            return None
        direction = line.directions[offset >= 0]
        return Crossing(line.name, obj.id, obj.name, sample.frame, time, direction, x, y)


class ZoneTimer:
    """An object enters again only after it has been clear of the zone."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self._visitors: set[int] = set()
        self.stays: dict[int, ZoneStay] = {}

    def add(self, sample: Sample) -> None:
        obj, depth = sample.object, self._zone.depth(sample.point)
        if depth >= 0:
            new = ZoneStay(self._zone.name, obj.id, obj.name, 0, 0.0, sample.time, sample.time)
            stay = self.stays.setdefault(obj.id, new)
            stay.entries += obj.id not in self._visitors
            after = sample.after  # An object that is hidden inside the zone is still there.
            stays_on = after is not None and self._zone.depth(after.point) >= 0
            seconds = after.time - sample.time if after and stays_on else sample.duration
            stay.seconds += seconds
            stay.name, stay.last_time = obj.name, sample.time + seconds
            self._visitors.add(obj.id)
        if depth < -sample.radius or sample.after is None:
            self._visitors.discard(obj.id)
