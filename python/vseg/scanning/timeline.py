"""Gather snapshots into events."""

from dataclasses import dataclass, field

from vseg.io import Clock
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


@dataclass
class _Burst:
    """An event while it lasts."""

    first: Snapshot
    peak: Snapshot
    end: float = 0.0
    last_frame: int = 0
    objects: set[int] = field(default_factory=set)
    zones: set[str] = field(default_factory=set)


class Timeline:
    """Takes a snapshot for each frame that was looked at, in order."""

    def __init__(self, gap: float, min_length: float, fps: float) -> None:
        self._gap, self._min_length, self._period = gap, min_length, 1 / fps
        self._clock = Clock(fps)
        self._bursts: list[_Burst] = []
        self._moving = False

    def add(self, snapshot: Snapshot) -> None:
        paused = self._clock.pauses_before(snapshot.time)
        if self._moving and not paused:
            self._bursts[-1].end, self._bursts[-1].last_frame = snapshot.time, snapshot.index - 1
        self._moving = bool(snapshot.objects)
        if not self._moving:
            return
        if not self._bursts or snapshot.time - self._bursts[-1].end > self._gap:
            self._bursts.append(_Burst(snapshot, snapshot))
        burst = self._bursts[-1]
        burst.end, burst.last_frame = snapshot.time + self._period, snapshot.index
        burst.peak = max(burst.peak, snapshot, key=_area)
        burst.objects.update(obj.id for obj in snapshot.objects)
        burst.zones |= snapshot.zones

    def events(self) -> dict[Event, Snapshot]:
        """Each with the snapshot at which most of it shows."""
        kept = (each for each in self._bursts if each.end - each.first.time >= self._min_length)
        return {_event(number, burst): burst.peak for number, burst in enumerate(kept, 1)}


def _event(number: int, burst: _Burst) -> Event:
    first, zones = burst.first, ";".join(sorted(burst.zones)) or None
    return Event(
        number, first.time, burst.end, len(burst.objects), first.index, burst.last_frame, zones
    )


def _area(snapshot: Snapshot) -> int:
    return sum(obj.area for obj in snapshot.objects)
