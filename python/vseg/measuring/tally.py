"""Everything that is summed over the samples."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from vseg.measuring.counting import (
    Crossing,
    LineCounter,
    RouteCounter,
    ZoneStay,
    ZoneTimer,
)
from vseg.measuring.rests import BoutTimer
from vseg.measuring.samples import Sample
from vseg.measuring.shapes import Line, Zone
from vseg.measuring.summary import ObjectSummary


class Tally:
    def __init__(self, lines: Sequence[Line], zones: Sequence[Zone], min_rest: float) -> None:
        self.lines, self.zones = lines, zones
        self._counters = [LineCounter(line) for line in lines]
        self._timers = [ZoneTimer(zone) for zone in zones]
        self._summaries: dict[int, ObjectSummary] = {}
        self.routes, self.rests = RouteCounter(), BoutTimer(min_rest)

    def add(self, sample: Sample) -> None:
        obj = sample.object
        new = ObjectSummary(obj.id, obj.name, sample.time, sample.time)
        summary = self._summaries.setdefault(obj.id, new)
        summary.add(sample)
        self.routes.add(sample, filter(None, [counter.add(sample) for counter in self._counters]))
        for timer in self._timers:
            timer.add(sample, summary.first_time)
        if bout := self.rests.add(sample):
            summary.rests += 1
            summary.rest_seconds += bout.seconds

    def objects(self) -> list[ObjectSummary]:
        return sorted(self._summaries.values(), key=lambda summary: summary.id)

    def crossings(self) -> list[Crossing]:
        crossings = (each for counter in self._counters for each in counter.crossings)
        return sorted(crossings, key=lambda crossing: crossing.time)

    def stays(self) -> list[ZoneStay]:
        return [stay for timer in self._timers for stay in timer.stays.values()]

    def names(self) -> list[str | None]:
        """The classes that were seen. An object's class may change along its path."""
        names = {each.name for each in self.objects()} | {each.name for each in self.crossings()}
        return sorted(names, key=lambda name: name or "") or [None]

    def counts(self) -> dict[str, dict[str, int]]:
        counts = Counter((each.line, each.direction) for each in self.crossings())
        return {
            line.name: {way: counts[line.name, way] for way in line.directions}
            for line in self.lines
        }

    def running_totals(self) -> "RunningTotals":
        frames: dict[Line | Zone, dict[str, list[int]]] = {}
        for line, counter in zip(self.lines, self._counters, strict=True):
            frames[line] = {
                way: sorted(each.frame for each in counter.crossings if each.direction == way)
                for way in line.directions
            }
        for zone, timer in zip(self.zones, self._timers, strict=True):
            frames[zone] = {"entered": timer.entry_frames}
        return RunningTotals(frames)


class RunningTotals:
    """Takes, for each line and zone, the frames in which each of its totals rises."""

    def __init__(self, frames: dict[Line | Zone, dict[str, list[int]]]) -> None:
        self._frames = frames

    def at(self, frame: float) -> dict[Line | Zone, str]:
        """For example "3 up, 41 down", up to and including this frame."""
        return {
            shape: ", ".join(f"{bisect_right(rises, frame)} {what}" for what, rises in own.items())
            for shape, own in self._frames.items()
        }
