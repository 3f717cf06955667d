"""What each object's path comes to."""

import math
from dataclasses import dataclass
from typing import Self

from vseg.measuring.paths import Sample


@dataclass(frozen=True, slots=True)
class PathRow:
    """A row of `paths.csv`."""

    frame: int
    time: float
    id: int
    name: str | None
    x: float
    y: float
    scene_x: float
    scene_y: float
    speed: float | None
    heading: float | None

    @classmethod
    def of(cls, sample: Sample, scale: float) -> Self:
        speed = heading = None
        if sample.velocity is not None:
            x, y = sample.velocity
            speed = scale * math.hypot(x, y)
            heading = round(math.degrees(math.atan2(-y, x)), 1) % 360 if speed else None
        obj, (scene_x, scene_y) = sample.object, scale * sample.place
        place = (*sample.point, scene_x, scene_y)
        return cls(sample.frame, sample.time, obj.id, obj.name, *place, speed, heading)


@dataclass(slots=True)
class ObjectSummary:
    """A row of `summary.csv`. Lengths are in the units of `scale`, and speeds per second."""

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

    def add(self, sample: Sample, speed: float | None) -> None:
        self.name, self.last_time = sample.object.name, sample.time
        self.frames += 1
        if speed is not None:
            neighbours = (each for each in (sample.before, sample.after) if each)
            seconds = sum(abs(each.time - sample.time) for each in neighbours) / 2
            self.seconds += seconds
            self.distance += speed * seconds
            self.mean_speed = self.distance / self.seconds
            self.max_speed = max(speed, self.max_speed or 0)
