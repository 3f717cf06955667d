"""What is remembered of a track to decide whether it is an object, and which."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from vseg._core.engine import Track
from vseg.arrays import Point
from vseg.segmentation.discovery.gallery import Gallery, ObjectCrop
from vseg.segmentation.endpoints import CameraPose, Endpoint

ACTIVE_SHARE = 0.4
"""Of its pixels that must clearly move for a candidate to count as active."""


@dataclass(slots=True, eq=False)
class Candidate:
    track: Track
    born: int
    """The frame."""
    end: Endpoint = field(init=False)
    crop: ObjectCrop = field(init=False)
    """These two are from when it was last seen."""
    id: int | None = None
    """Given when it is first reported."""
    speed: float = 0.0
    """Its pixels' mean against the background, which is large if it turns in place too."""
    active_frames: int = 0
    way: Point = field(default_factory=lambda: np.zeros(2))
    """Its displacement against the background since it was born."""
    travel: float = 0.0
    """The most that its pixels have got in a few frames, or half of `way`: a sway goes back."""
    lone_area: float = 0.0
    """From when it last touched no other."""
    parted: bool = False
    """It began as a part of another candidate, and left it."""
    known_distinct: set[int] = field(default_factory=set)
    """The labels of tracks that are other objects."""
    rifts: deque[tuple[int, Point]] = field(default_factory=lambda: deque(maxlen=20))
    """When, and where along `way`, it lay in two upright pieces side by side."""
    gallery: Gallery = field(default_factory=Gallery)

    def note_motion(self, speed: float, activity: float, travel: float) -> None:
        """`activity` is the share of its pixels that clearly move in the frames around."""
        self.speed = speed
        self.active_frames += activity > ACTIVE_SHARE
        if activity > ACTIVE_SHARE / 4:
            self.way = self.way + self.track.last.velocity
        self.travel = max(self.travel, travel, math.hypot(*self.way) / 2)

    def note_looks(self, frame: int, camera: CameraPose, crop: ObjectCrop, *, alone: bool) -> None:
        track, extent = self.track, self.track.extent
        self.crop = crop
        self.end = Endpoint(
            frame,
            camera,
            extent.centre,
            extent.velocity,
            extent.area,
            track.palette,
            track.last.cropped,
        )
        if alone or not self.lone_area:
            self.lone_area = extent.area
        if alone:
            self.gallery.offer(crop)

    def absorb(self, part: "Candidate") -> None:
        """Take over the id and the record of a candidate that has proved to be a part of this."""
        self.id = (part.id if part.lone_area > self.lone_area else self.id) or self.id or part.id
        self.lone_area = max(self.lone_area, part.lone_area)
        self.born, self.travel = min(self.born, part.born), max(self.travel, part.travel)
        self.track.frames = max(self.track.frames, part.track.frames)
