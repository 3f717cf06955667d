"""Count the paths that cross a line, and time those that stay in a zone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from vseg.measuring.samples import Sample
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
    speed: float | None


@dataclass(frozen=True, slots=True)
class RouteCount:
    """A row of `routes.csv`: the paths that crossed one line first and another last."""

    from_line: str
    to_line: str
    name: str | None
    count: int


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
    latency: float
    """Seconds from the object's first sighting to its first entry."""


class LineCounter:
    """A crossing counts once the object is clear of the line, or its path ends on the far side."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._unconfirmed: dict[int, Crossing] = {}
        self.crossings: list[Crossing] = []

    def add(self, sample: Sample) -> Crossing | None:
        """Returns the crossing that this sample confirms."""
        id, offset = sample.object.id, self._line.offset(sample.point)
        if crossing := self._crossing(sample, offset):
            earlier = self._unconfirmed.pop(id, None)
            if earlier is None or earlier.direction == crossing.direction:
                self._unconfirmed[id] = crossing
        if id in self._unconfirmed and (abs(offset) > sample.radius or sample.after is None):
            self.crossings.append(self._unconfirmed.pop(id))
            return self.crossings[-1]
        return None

    def _crossing(self, sample: Sample, offset: float) -> Crossing | None:
        line, before, obj = self._line, sample.before, sample.object
        if before is None or ((earlier := line.offset(before.point)) >= 0) == (offset >= 0):
            return None
        start, end = np.array([(each.time, *each.point) for each in (before, sample)])
        share = earlier / (earlier - offset)
        time, x, y = (start + share * (end - start)).tolist()
        if not line.spans((x, y)):
            return None
        direction = line.directions[offset >= 0]
        speed = sample.speed if before.speed is None else before.speed
        if speed is not None and sample.speed is not None:
            speed += share * (sample.speed - speed)
        return Crossing(line.name, obj.id, obj.name, sample.frame, time, direction, x, y, speed)


class RouteCounter:
    """Counts each path with two or more crossings once, from its first line to its last."""

    def __init__(self) -> None:
        self._under_way: dict[int, list[Crossing]] = {}
        self._counts: Counter[tuple[str, str, str | None]] = Counter()

    def add(self, sample: Sample, crossings: Iterable[Crossing]) -> None:
        self._under_way.setdefault(sample.object.id, []).extend(crossings)
        if sample.after is None and len(own := self._under_way.pop(sample.object.id)) > 1:
            first, *_, last = sorted(own, key=lambda crossing: crossing.time)
            self._counts[first.line, last.line, last.name] += 1

    def routes(self, lines: Sequence[Line], names: Sequence[str | None]) -> list[RouteCount]:
        """Every pair of lines, with zeros. One line alone has no routes."""
        ends = [line.name for line in lines] if len(lines) > 1 else []
        return [RouteCount(*route, self._counts[route]) for route in product(ends, ends, names)]


class ZoneTimer:
    """An object enters again only after it has been clear of the zone."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self._visitors: set[int] = set()
        self.stays: dict[int, ZoneStay] = {}
        self.entry_frames: list[int] = []

    def add(self, sample: Sample, first_seen: float) -> None:
        obj, depth = sample.object, self._zone.depth(sample.point)
        if depth >= 0:
            times = (sample.time, sample.time, sample.time - first_seen)
            new = ZoneStay(self._zone.name, obj.id, obj.name, 0, 0.0, *times)
            stay = self.stays.setdefault(obj.id, new)
            if obj.id not in self._visitors:
                stay.entries += 1
                self.entry_frames.append(sample.frame)
            after = sample.after  # An object that is hidden inside the zone is still there.
            stays_on = after is not None and self._zone.depth(after.point) >= 0
            seconds = after.time - sample.time if after and stays_on else sample.duration
            stay.seconds += seconds
            stay.name, stay.last_time = obj.name, sample.time + seconds
            self._visitors.add(obj.id)
        if depth < -sample.radius or sample.after is None:
            self._visitors.discard(obj.id)
