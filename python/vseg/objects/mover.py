"""What is remembered of one thing that has moved."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vseg.objects.appearance import Album, Look
from vseg.objects.palette import Palette, likeness
from vseg.windows import Box

LEARNING_RATE = 0.15
"""The weight of the newest frame in a mover's running means."""
SCRAP_SHARE, SCRAP_LIKENESS = 0.3, 0.4
"""Of a mover's area and colours."""
ACTIVE_SHARE = 0.4
"""Of a mover's pixels that must clearly move for it to count as active."""
CROWDED_SHARE = 0.1
"""Of that weight, for colours seen while touching another mover: they may be the other's."""


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """A mover in one frame. Lengths are working pixels."""

    box: Box
    area: int
    centre: NDArray[np.float64]
    palette: Palette
    look: Look
    flow: NDArray[np.float64]
    """Mean displacement in the image."""
    velocity: NDArray[np.float64]
    """Mean displacement against the background."""
    speed: float
    """The mean of its length, which is large on a body that turns in place too."""
    travel: float
    """How far its pixels get, on average, in the frames around."""
    activity: float
    """The share of its pixels that clearly move in the frames around."""
    support: float
    """The mean probability of its pixels."""


@dataclass(slots=True, eq=False)
class Mover:
    last: Sighting
    centre: NDArray[np.float64]
    """Where it is, or should be if it is unseen."""
    velocity: NDArray[np.float64]
    palette: Palette
    full_area: float
    """Its area when nothing covers it."""
    lone_area: float
    """The same, from when it last touched no other mover."""
    age: int = 1
    """Frames since its birth, that one included."""
    frames: int = 1
    """In which it was seen."""
    unseen: int = 0
    """Frames since the last of those."""
    active_frames: int = 0
    """In which much of it clearly moved."""
    travel: float = 0.0
    """The most of any sighting, or half of `way` if that is more: a sway goes both ways."""
    way: NDArray[np.float64] = field(default_factory=lambda: np.zeros(2))
    """Its displacement against the background since it was born."""
    moving: bool = True
    id: int | None = None
    """Given when it is first reported."""
    parted: bool = False
    """It began as a part of another mover, and left it."""
    strangers: set[int] = field(default_factory=set)
    """The keys of movers that are known to be other objects."""
    album: Album = field(default_factory=Album)

    @classmethod
    def born(cls, seen: Sighting) -> "Mover":
        return cls(
            seen, seen.centre, seen.velocity, seen.palette, seen.area, seen.area, travel=seen.travel
        )

    @property
    def size(self) -> float:
        """The side of a square of its area."""
        return math.sqrt(self.full_area)

    @property
    def growth(self) -> float:
        """How many times larger it is than when it was last alone."""
        return self.last.area / self.lone_area

    @property
    def expected_box(self) -> Box:
        left, top, width, height = self.last.box
        shift_x, shift_y = self.centre - self.last.centre
        return round(left + shift_x), round(top + shift_y), width, height

    def has_shed(self, seen: Sighting) -> bool:
        """Whether all that is left under its key is a scrap of background that it has uncovered."""
        is_scrap = seen.area < SCRAP_SHARE * self.full_area
        return is_scrap and likeness(seen.palette, self.palette) < SCRAP_LIKENESS

    def update(self, seen: Sighting, *, alone: bool) -> None:
        self.frames += 1
        self.active_frames += seen.activity > ACTIVE_SHARE
        # The little that shows of a mover behind another says little about it.
        rate = max(LEARNING_RATE, 1 / self.frames) * min(seen.area / self.full_area, 1) ** 2
        self.velocity = self.velocity + rate * (seen.velocity - self.velocity)
        self.palette = self.palette + np.float32(rate if alone else CROWDED_SHARE * rate) * (
            seen.palette - self.palette
        )
        self.full_area += max(rate, LEARNING_RATE / 4) * (seen.area - self.full_area)
        if alone:
            self.lone_area = self.full_area
            self.album.offer(seen.look)
        self.last, self.centre, self.unseen = seen, seen.centre, 0
        self.way += seen.velocity if seen.activity > ACTIVE_SHARE / 4 else 0
        self.travel = max(self.travel, seen.travel, math.hypot(*self.way) / 2)

    def absorb(self, part: "Mover") -> None:
        """Take over the id and the record of a mover that has proved to be a part of this one."""
        self.id = (part.id if part.lone_area > self.lone_area else self.id) or self.id or part.id
        self.lone_area = max(self.lone_area, part.lone_area)
        self.age = max(self.age, part.age)
        self.frames, self.travel = max(self.frames, part.frames), max(self.travel, part.travel)

    def start_afresh(self) -> None:
        """Drop the running means, which hold a part that has just left."""
        self.velocity, self.palette = self.last.velocity, self.last.palette
        self.full_area = self.lone_area = self.last.area
