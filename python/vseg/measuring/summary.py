"""What each object's path comes to."""

import math
from dataclasses import dataclass
from typing import Self

from vseg.measuring.samples import Sample, Vector


@dataclass(frozen=True, slots=True)
class PathRow:
    """A row of `paths.csv`."""

    frame: int
    time: float
    id: int
    name: str | None
    x: float
    y: float
    scene_x: float | None
    scene_y: float | None
    speed: float | None
    heading: float | None
    axis: float | None
    length: float | None
    """The angle and the length of its body's long axis."""
    resting: bool

    @classmethod
    def of(cls, sample: Sample, *, is_mirrored: bool) -> Self:
        """Angles run anticlockwise as seen from above, where y runs down unless it is mirrored."""

        def angle(vector: Vector, period: int) -> float:
            x, y = vector.tolist()
            return round(math.degrees(math.atan2(y if is_mirrored else -y, x)), 1) % period

        obj, speed, span = sample.object, sample.speed, sample.ends[1] - sample.ends[0]
        x, y = (None, None) if sample.place is None else sample.place.tolist()
        heading = angle(sample.velocity, 360) if speed and sample.velocity is not None else None
        length = math.hypot(*span)
        axis = angle(span, 180) if length > 0 else None
        resting = sample.rest is not None
        start = (sample.frame, sample.time, obj.id, obj.name, *sample.point)
        return cls(*start, x, y, speed, heading, axis, None if axis is None else length, resting)


@dataclass(slots=True)
class ObjectSummary:
    """A row of `summary.csv`. Lengths are in the units of the floor, and speeds per second."""

    id: int
    name: str | None
    first_time: float
    last_time: float
    frames: int = 0
    seconds: float = 0.0
    """How long it was followed, short gaps included."""
    distance: float = 0.0
    mean_speed: float | None = None
    max_speed: float | None = None
    rests: int = 0
    rest_seconds: float = 0.0
    """The number of its bouts of rest, and their sum."""

    def add(self, sample: Sample) -> None:
        self.name, self.last_time = sample.object.name, sample.time
        self.frames += 1
        if (speed := sample.speed) is not None:
            neighbours = (each for each in (sample.before, sample.after) if each)
            seconds = sum(abs(each.time - sample.time) for each in neighbours) / 2
            self.seconds += seconds
            self.distance += speed * seconds
            self.mean_speed = self.distance / self.seconds
            self.max_speed = max(speed, self.max_speed or 0)
