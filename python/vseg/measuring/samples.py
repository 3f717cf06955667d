"""What is known of one object in one frame."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg.measuring.shapes import Coordinates
from vseg.motion.camera import Points
from vseg.results import VideoObject
from vseg.runs.bodies import Body

Vector: TypeAlias = NDArray[np.float64]

LONGEST_GAP = 3.0  # Seconds. An object that is unseen for longer starts a new path.


@dataclass(eq=False)
class Sample:
    """A link of a path. The floor has the units of `scale` or `ground`, and else the scene's."""

    frame: int
    time: float
    duration: float
    """Seconds for which the frame is shown."""
    object: VideoObject
    body: Body
    point: Coordinates
    """Its anchor in the picture."""
    scene_point: Vector
    scene_centre: Vector
    """Its anchor and its body's centre in the scene."""
    place: Vector | None
    """Its anchor on the floor; None above the horizon, or for a foot that is out of the picture."""
    ends: Points
    """Those of its body, on the floor."""
    travel: Vector = field(default_factory=lambda: np.zeros(2))
    """Its displacement over the floor since its path began."""
    rest: "Rest | None" = None
    velocity: Vector | None = None
    """Per second; None without a place, or a neighbour that has one."""
    before: "Sample | None" = None
    """The previous sample of its path. Valid until the iteration moves on."""
    after: "Sample | None" = None

    @property
    def radius(self) -> float:
        """How far the anchor must go for the whole object to have passed a mark, roughly."""
        return math.sqrt(self.object.area) / 2

    @property
    def speed(self) -> float | None:
        return None if self.velocity is None else math.hypot(*self.velocity)

    def onward(self, seconds: float) -> Iterator["Sample"]:
        """This one, and those of its path that follow within so many seconds."""
        sample: Sample | None = self
        while sample and sample.time <= self.time + seconds:
            yield sample
            sample = sample.after


@dataclass(frozen=True, eq=False)
class Rest:
    """Where an object lies still, which all the samples of that time share."""

    scene_centre: Vector
    travel: Vector
    tolerance: float
    """Pixels by which its centre may seem to stray."""


def delayed(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Hold each sample back until any that could follow it on its path has been taken."""
    waiting: deque[Sample] = deque()
    for sample in samples:
        waiting.append(sample)
        while waiting[0].time + waiting[0].duration + LONGEST_GAP < sample.time:
            yield waiting.popleft()
    yield from waiting


def slope(samples: list[Sample], values: list[Vector]) -> Vector:
    """Per second, of the straight line through the values of two or more samples."""
    times = np.array([each.time for each in samples])
    times -= times.mean()
    return np.asarray(times @ (np.array(values) - values[0]) / (times @ times))
