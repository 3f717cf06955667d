"""Where a run stops seeing an object, and the straight way to where it sees it again."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from vseg.results import VideoObject
from vseg.runs import Run

Point: TypeAlias = tuple[float, float]

RECENT_FRAMES = 8  # Before an end. A mask often dwindles in the last few.


class RunSighting(NamedTuple):
    """One object in one frame of a run."""

    position: int
    time: float
    object: VideoObject


@dataclass(frozen=True, slots=True, eq=False)
class LooseEnd:
    """A sighting without one of the same id in the next frame, or in the frame before."""

    last: RunSighting
    way: int
    """1 if the object is missing after it, and -1 if before."""
    fullest: RunSighting
    """The largest of the sightings that lead up to it."""
    velocity: Point
    """Pixels a frame, going `way`."""
    seconds_seen: float
    """How long the object had been in sight."""


@dataclass(frozen=True, slots=True, eq=False)
class Guess:
    """Where an object may be in a frame that has no mask of it."""

    position: int
    likeness: RunSighting
    """Whose mask stands for it."""
    centroid: Point
    spread: float = 0.0
    """Pixels by which it may be off."""
    in_doubt: bool = True


def loose_ends(run: Run, ids: Collection[int] | None) -> list[LooseEnd]:
    """Of the objects `ids`, or of all."""
    return [*_ends_going(run, ids, 1), *_ends_going(run, ids, -1)]


def absences(ends: Iterable[LooseEnd]) -> Iterator[tuple[LooseEnd, LooseEnd]]:
    """The two ends of each stretch for which an id is lost and then found."""
    ordered = sorted(ends, key=lambda end: (end.last.object.id, end.last.position, end.way))
    for lost, found in pairwise(ordered):
        if lost.way > found.way and lost.last.object.id == found.last.object.id:
            yield lost, found


def bridge(lost: LooseEnd, found: LooseEnd, times: Sequence[float]) -> Iterator[Guess]:
    """The masks of both ends, on the line between them at each frame's own time."""
    start, stop = lost.last, found.last
    for position in range(start.position + 1, stop.position):
        x, y = (
            float(np.interp(times[position], (start.time, stop.time), pair))
            for pair in zip(start.object.centroid, stop.object.centroid, strict=True)
        )
        yield Guess(position, lost.fullest, (x, y))
        yield Guess(position, found.fullest, (x, y))


def _ends_going(run: Run, ids: Collection[int] | None, way: int) -> Iterator[LooseEnd]:
    in_sight: dict[int, tuple[float, deque[RunSighting]]] = {}
    for position in range(len(run))[::way]:
        frame = run[position]
        present = {obj.id: obj for obj in frame.objects if ids is None or obj.id in ids}
        for id in sorted(in_sight.keys() - present.keys()):
            yield _loose_end(*in_sight.pop(id), way)
        for id, obj in present.items():
            _, recent = in_sight.setdefault(id, (frame.time, deque(maxlen=RECENT_FRAMES)))
            recent.append(RunSighting(position, frame.time, obj))


def _loose_end(since: float, recent: Sequence[RunSighting], way: int) -> LooseEnd:
    centroids = [each.object.centroid for each in recent]
    steps = np.diff(centroids, axis=0) if len(recent) > 1 else [recent[0].object.motion]
    x, y = (np.median(steps, axis=0) * (1 if len(recent) > 1 else way)).tolist()
    fullest = max(reversed(recent), key=lambda each: each.object.area)
    return LooseEnd(recent[-1], way, fullest, (x, y), abs(recent[-1].time - since))
