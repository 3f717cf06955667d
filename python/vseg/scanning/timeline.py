"""Gather snapshots into events, and tell when each starts and ends."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from vseg.io import Clock
from vseg.io.time_of_day import time_of_day
from vseg.scanning.options import EventOptions
from vseg.scanning.snapshots import Snapshot


@dataclass(frozen=True, slots=True)
class Event:
    """A row of `events.csv`. Times are in seconds from the start of the input."""

    event: int
    """Its number, from 1."""
    start: float
    end: float
    objects: int
    """How many moved in it."""
    first_frame: int
    last_frame: int
    zones: str | None
    """The names of those in which something moved, separated by semicolons."""
    names: str | None = None
    """The classes of its objects, likewise."""
    time_of_day: str | None = None
    """Of its start, in ISO 8601."""
    file: str | None = None


class EventChange(NamedTuple):
    type: Literal["start", "end"]
    event: Event
    """As far as it is known."""
    peak: Snapshot
    """In which most of it shows."""


@dataclass
class _Burst:
    """Motion while it lasts."""

    first: Snapshot
    peak: Snapshot
    number: int | None = None
    """It has one once it is long enough for an event."""
    time_of_day: str | None = None
    end: float = 0.0
    last_frame: int = 0
    names: dict[int, str | None] = field(default_factory=dict)
    """By id."""
    zones: set[str] = field(default_factory=set)


class Timeline:
    """Takes a snapshot for each frame that was looked at, in order."""

    def __init__(
        self,
        options: EventOptions,
        fps: float,
        file: str | None,
        start_time: Callable[[], datetime | None],
    ) -> None:
        """`start_time` gives the time of day at 0 s. It is asked as each event starts."""
        self._options, self._period, self._clock = options, 1 / fps, Clock(fps)
        self._file, self._start_time = file, start_time
        self._burst: _Burst | None = None
        self._moving, self._count, self._time = False, 0, 0.0

    @property
    def is_full(self) -> bool:
        """Whether `stop_after` events have ended."""
        return self._burst is None and self._count == self._options.stop_after

    @property
    def earliest_start(self) -> float:
        """Of any event that is yet to be told."""
        return self._burst.first.time if self._burst and not self._burst.number else self._time

    def add(self, snapshot: Snapshot) -> list[EventChange]:
        paused, self._time = self._clock.pauses_before(snapshot.time), snapshot.time
        changes = []
        if self._burst is not None:
            if self._moving and not paused:
                self._burst.end, self._burst.last_frame = snapshot.time, snapshot.index - 1
                changes += self._told(self._burst, snapshot.time)
            if snapshot.time - self._burst.end > self._options.gap:
                changes += self.finish()
        self._moving = bool(snapshot.objects)
        if not self._moving or self.is_full:
            return changes
        burst = self._burst = self._burst or _Burst(snapshot, snapshot)
        burst.end, burst.last_frame = snapshot.time + self._period, snapshot.index
        burst.peak = max(burst.peak, snapshot, key=_area)
        burst.names |= {obj.id: obj.name for obj in snapshot.objects}
        burst.zones |= snapshot.zones
        return changes + self._told(burst, snapshot.time + self._clock.period)

    def finish(self) -> list[EventChange]:
        """End the open event, as when the input ends or is lost."""
        burst, self._burst = self._burst, None
        return [self._change("end", burst)] if burst and burst.number else []

    def _told(self, burst: _Burst, until: float) -> list[EventChange]:
        """The start of an event, if lasting `until` then makes the burst one."""
        if burst.number or until - burst.first.time < self._options.min_length:
            return []
        burst.number = self._count = self._count + 1
        burst.time_of_day = time_of_day(self._start_time(), burst.first.time)
        return [self._change("start", burst)]

    def _change(self, type: Literal["start", "end"], burst: _Burst) -> EventChange:
        event = Event(
            self._count,
            burst.first.time,
            burst.end,
            len(burst.names),
            burst.first.index,
            burst.last_frame,
            ";".join(sorted(burst.zones)) or None,
            ";".join(sorted(set(filter(None, burst.names.values())))) or None,
            burst.time_of_day,
            self._file,
        )
        return EventChange(type, event, burst.peak)


def _area(snapshot: Snapshot) -> int:
    return sum(obj.area for obj in snapshot.objects)
