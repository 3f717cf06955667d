"""Follow a lost object through the footage, by optical flow and by its looks."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from vseg.motion.camera import Points, mapped
from vseg.progress import tracked
from vseg.rendering.ends import Guess, LooseEnd
from vseg.rendering.reel import Reel, ReelStep
from vseg.rendering.template import Template
from vseg.runs import Run
from vseg.windows import window

MOST_POINTS = 200  # Of the mask, at which the flow is read.
SEARCH = 0.2  # Of the object's size, and as much more for each frame in which it was not found.
LEAST_SPEED = 0.2  # Sizes a second against the ground. What is slower may be ground.
PATIENCE = 1.0  # Seconds for which an object stays covered that is neither found nor moving.
LONGEST_STEP = 0.25  # Seconds that one frame counts for, so that a pause uses up no patience.
SPREAD = 0.4  # Of the object's size: what its cover gains in `PATIENCE` without a find.
BRIEF, BRIEF_PURSUIT = 0.3, 10.0  # Seconds. What was seen so briefly is often only ground.
SAME_PLACE = 0.2  # Of an object's size: how far two pursuits of it may differ in place and size.


@dataclass(slots=True)
class Trail:
    """Where an object went from a loose end."""

    guesses: list[Guess] = field(default_factory=list)
    has_left: bool = False
    """Whether it was seen to leave the picture."""


def pursue(run: Run, reel: Reel, ends: Iterable[LooseEnd], way: int) -> dict[LooseEnd, Trail]:
    """Follow each end that points `way`, until the object leaves, vanishes or has its id again."""
    starts: defaultdict[int, list[LooseEnd]] = defaultdict(list)
    for end in ends:
        if end.way == way:
            starts[end.last.position + way].append(end)
    trails: dict[LooseEnd, Trail] = {}
    pursuits: list[_Pursuit] = []
    for position in tracked(range(len(reel))[::way], "follow", len(reel)):
        for end in starts.get(position, ()):
            pursuits.append(_Pursuit(end, run, reel))
            trails[end] = pursuits[-1].trail
        if pursuits:
            step, seen = reel.step(position - way, position), {o.id for o in run[position].objects}
            going = [each for each in pursuits if each.id not in seen and each.advance(step)]
            pursuits = [p for at, p in enumerate(going) if not any(map(p.repeats, going[:at]))]
    return trails


class _Pursuit:
    """Lengths are in pixels of the run."""

    def __init__(self, end: LooseEnd, run: Run, reel: Reel) -> None:
        position, _, obj = self._likeness = end.fullest
        self.id, self.trail = obj.id, Trail()
        mask = run[position].labels == obj.id
        self._template = Template(reel[position], mask, np.array(obj.centroid))
        inside = np.argwhere(mask[window(obj.box)])[:: 1 + obj.area // MOST_POINTS, ::-1]
        self._points = inside + obj.box[:2] - obj.centroid
        self._size, self._frame, self._scale = math.sqrt(obj.area), mask.shape[::-1], reel.scale
        self._centroid = _whole_centroid(end, self._frame)
        self._velocity: Points = np.array(end.velocity)
        self._misses, self._seconds_missed, self._seconds_idle = 0, 0.0, 0.0
        self._seconds_left = BRIEF_PURSUIT if end.seconds_seen < BRIEF else math.inf
        self._is_past_cut = False

    def advance(self, step: ReelStep) -> bool:
        """Add a guess for the step's frame. False if the pursuit is over."""
        seconds = min(step.seconds, LONGEST_STEP)
        is_moving = self._carry(step) > LEAST_SPEED * self._size * seconds
        radius = SEARCH * self._size * (1 + self._misses + step.seconds // LONGEST_STEP)
        found = self._template.find(step.image, self._centroid, radius)
        if found is None:
            self._misses += 1
            self._seconds_missed += seconds
            self._is_past_cut |= step.camera is None
            self._seconds_idle += 0 if is_moving and not self._is_past_cut else seconds
        else:
            self._centroid, self._is_past_cut = found, False
            self._misses, self._seconds_missed, self._seconds_idle = 0, 0.0, 0.0
        guesses = self.trail.guesses
        if not len(self._points_in_view()):
            leaving = max(len(guesses) - self._misses + 1, 0)
            guesses[leaving:] = [replace(each, in_doubt=False) for each in guesses[leaving:]]
            self.trail.has_left = True
            return False
        if not self._is_past_cut:
            x, y = self._centroid.tolist()
            spread = SPREAD * self._size * min(self._seconds_missed / PATIENCE, 1)
            guesses.append(Guess(step.position, self._likeness, (x, y), spread, found is None))
        self._seconds_left -= seconds
        return self._seconds_idle < PATIENCE and self._seconds_left > 0

    def repeats(self, other: "_Pursuit") -> bool:
        """Whether both are on the same thing, so that the other's cover will do."""
        apart = max(math.dist(self._centroid, other._centroid), abs(self._size - other._size))
        outlasted = self._seconds_left <= other._seconds_left
        return outlasted and self._misses >= other._misses and apart < SAME_PLACE * self._size

    def _carry(self, step: ReelStep) -> float:
        """Move with the flow, and return how far that is against the ground."""
        points = self._points_in_view() * self._scale
        if step.camera is None or len(points) <= len(self._points) / 2:
            self._centroid += self._velocity  # The flow of what is leaving is not to be trusted.
            return 0.0
        columns, rows = points.astype(int).T
        flow = step.flow[rows, columns]
        own = flow - (mapped(step.camera, points) - points)
        self._velocity, against_ground = np.median([flow, own], axis=1) / self._scale
        self._centroid += self._velocity
        return float(np.hypot(*against_ground))

    def _points_in_view(self) -> Points:
        points = self._points + self._centroid
        (x, y), (width, height) = points.T, self._frame
        return np.asarray(points[(x >= 0) & (y >= 0) & (x + 1 <= width) & (y + 1 <= height)])


def _whole_centroid(end: LooseEnd, frame_size: tuple[int, ...]) -> Points:
    """Of the last sighting. Where the frame's edge cuts that off, its other side tells."""
    last, whole = np.array(end.last.object.box), np.array(end.fullest.object.box)
    start_shift = last[:2] - whole[:2]
    stop_shift = start_shift + last[2:] - whole[2:]
    centroid: Points = np.select(
        [last[:2] <= 0, last[:2] + last[2:] >= frame_size],
        [end.fullest.object.centroid + stop_shift, end.fullest.object.centroid + start_shift],
        end.last.object.centroid,
    )
    return centroid
