"""Gather moments into events."""

from dataclasses import dataclass, field

from vseg.io import Clock
from vseg.results import VideoObject
from vseg.scanning.moments import GLIMPSE_ID, Moment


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

    first: Moment
    peak: Moment
    end: float = 0.0
    last_frame: int = 0
    objects: set[tuple[int, int]] = field(default_factory=set)
    zones: set[str] = field(default_factory=set)


class Timeline:
    """Takes a moment for each frame that was looked at, in order."""

    def __init__(self, gap: float, min_length: float, fps: float) -> None:
        self._gap, self._min_length, self._period = gap, min_length, 1 / fps
        self._clock = Clock(fps)
        self._bursts: list[_Burst] = []
        self._moving = False

    def add(self, moment: Moment) -> None:
        paused = self._clock.pauses_before(moment.time)
        if self._moving and not paused:
            self._bursts[-1].end, self._bursts[-1].last_frame = moment.time, moment.index - 1
        self._moving = bool(moment.objects)
        if not self._moving:
            return
        if not self._bursts or moment.time - self._bursts[-1].end > self._gap:
            self._bursts.append(_Burst(moment, moment))
        burst = self._bursts[-1]
        burst.end, burst.last_frame = moment.time + self._period, moment.index
        burst.peak = max(burst.peak, moment, key=_area)
        burst.objects.update((moment.stretch, obj.id) for obj in _known(moment))
        burst.zones |= moment.zones

    def events(self) -> dict[Event, Moment]:
        """Each with the moment at which most of it shows."""
        kept = (each for each in self._bursts if each.end - each.first.time >= self._min_length)
        return {_event(number, burst): burst.peak for number, burst in enumerate(kept, 1)}


def _event(number: int, burst: _Burst) -> Event:
    first, zones = burst.first, ";".join(sorted(burst.zones)) or None
    return Event(
        number, first.time, burst.end, len(burst.objects) or 1, first.index, burst.last_frame, zones
    )


def _known(moment: Moment) -> list[VideoObject]:
    return [obj for obj in moment.objects if obj.id != GLIMPSE_ID]


def _area(moment: Moment) -> tuple[int, int]:
    return sum(obj.area for obj in _known(moment)), sum(obj.area for obj in moment.objects)
