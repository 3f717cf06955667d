"""The stretches in which one track was alone and whole, and so surely kept its identity."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import TypeAlias

import numpy as np

from vseg._core.engine import Sighting
from vseg.arrays import Point
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.endpoints import CameraPose, Endpoint
from vseg.segmentation.tuning import HINDSIGHT

PALETTE_FRAMES, MOTION_FRAMES = 30, 6
"""At either end of a tracklet, over which its colours and its velocity and size are averaged."""


@dataclass(slots=True)
class Tally:
    """Sums over the frames in which something was seen."""

    frames: int = 0
    cropped_frames: int = 0
    radii: float = 0.0

    def add(self, seen: Sighting) -> None:
        self.frames += 1
        self.cropped_frames += seen.cropped
        self.radii += math.sqrt(seen.area)


@dataclass(slots=True, eq=False)
class Life:
    """Of one label of the forward pass."""

    label: int
    first: int
    last: int
    id: int | None = None
    """None if the forward pass never took it for an object."""
    tracklets: list["Tracklet"] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    """Less the frames in which a detector missed it."""
    way: Point = field(default_factory=lambda: np.zeros(2))
    """Its displacement against the background."""
    reach: float = 0.0
    """The longest that `way` has been."""


@dataclass(frozen=True, slots=True, eq=False)
class Tracklet:
    life: Life = field(repr=False)
    start: Endpoint
    end: Endpoint
    tally: Tally
    contacts: frozenset["Tracklet"] = field(repr=False)
    """The earlier tracklets from which a chain of contacts leads to this one."""

    @property
    def frames(self) -> range:
        return range(self.start.frame, self.end.frame + 1)


Identity: TypeAlias = list[Tracklet]
"""The tracklets of one object, in order."""


class _Run:
    """A tracklet that may still grow."""

    def __init__(self, contacts: frozenset[Tracklet]) -> None:
        self.contacts, self.tally = contacts, Tally()
        self._head: list[tuple[int, CameraPose, Sighting]] = []
        self._tail: deque[tuple[int, CameraPose, Sighting]] = deque(maxlen=PALETTE_FRAMES)

    def add(self, frame: int, camera: CameraPose, seen: Sighting) -> None:
        self.tally.add(seen)
        self._tail.appendleft((frame, camera, seen))
        if self.tally.frames <= PALETTE_FRAMES:
            self._head.append(self._tail[0])

    def close(self, life: Life) -> Tracklet:
        return Tracklet(
            life, _endpoint(self._head), _endpoint(self._tail), self.tally, self.contacts
        )


class TrackletRecorder:
    """Takes the final drafts of consecutive frames."""

    def __init__(self) -> None:
        self._lives: dict[int, Life] = {}
        self._runs: dict[int, _Run] = {}
        self._births: dict[int, _Run] = {}
        """The first frames of each label that has had no tracklet: it may never be alone."""
        self._sources: dict[int, frozenset[Tracklet]] = {}
        """By label: the tracklets whose object it may be."""

    def add(self, frame: int, draft: Draft) -> None:
        for label in self._runs.keys() - (draft.whole & draft.sightings.keys()):
            self._close(label)
        self._sources = {label: self._sources.get(label, frozenset()) for label in draft.centres}
        for group in draft.contacts:
            joined = frozenset[Tracklet]().union(*(self._sources.get(each, ()) for each in group))
            self._sources |= dict.fromkeys(group, joined)
        for label, seen in draft.sightings.items():
            sources = self._sources.get(label, frozenset())
            if label not in self._lives:
                self._lives[label], self._births[label] = Life(label, frame, frame), _Run(sources)
            life = self._lives[label]
            life.id = draft.ids.get(label, life.id)
            if label not in draft.missed:
                life.last = frame
                life.tally.add(seen)
            life.way = life.way + seen.velocity
            life.reach = max(life.reach, math.hypot(*life.way))
            if label in self._births and self._births[label].tally.frames < MOTION_FRAMES:
                self._births[label].add(frame, draft.camera, seen)
            if label in draft.whole:
                self._runs.setdefault(label, _Run(sources)).add(frame, draft.camera, seen)
        for part, body_age in draft.absorbed.items():
            self._drop_since(part, frame - body_age)
        for label in self._births.keys() - draft.centres.keys():
            self._settle(label)

    def finish(self) -> list[Tracklet]:
        """Those of the objects, by their first frame."""
        for label in list(self._runs):
            self._close(label)
        for label in list(self._births):
            self._settle(label)
        objects = (life for life in self._lives.values() if life.id is not None)
        found = [tracklet for life in objects for tracklet in life.tracklets]
        return sorted(found, key=lambda each: each.start.frame)

    def _close(self, label: int) -> None:
        run, life = self._runs.pop(label), self._lives[label]
        if run.tally.frames >= HINDSIGHT.shortest_tracklet:
            life.tracklets.append(run.close(life))
            self._sources[label] = frozenset(life.tracklets[-1:])
            self._births.pop(label, None)

    def _settle(self, label: int) -> None:
        birth, life = self._births.pop(label), self._lives[label]
        if life.id is None:
            del self._lives[label]
        else:
            life.tracklets.append(birth.close(life))

    def _drop_since(self, part: int, since: int) -> None:
        """While its body was there, a part was no object."""
        if (life := self._lives.get(part)) is not None:
            self._runs.pop(part, None)
            self._births.pop(part, None)
            life.tracklets = [each for each in life.tracklets if each.start.frame < since]


def _endpoint(inward: Sequence[tuple[int, CameraPose, Sighting]]) -> Endpoint:
    frame, camera, outermost = inward[0]
    seen = [sighting for _, _, sighting in inward]
    uncropped = [each for each in seen if not each.cropped] or seen
    palette = np.average([each.palette for each in seen], 0, [each.area for each in seen])
    return Endpoint(
        frame,
        camera,
        outermost.centre,
        np.mean([each.velocity for each in seen[:MOTION_FRAMES]], axis=0),
        median(each.area for each in uncropped[:MOTION_FRAMES]),
        palette.astype(np.float32),
        any(each.cropped for each in seen[:2]),
    )
