"""How likely an object that was last seen in one place is the one that turns up in another."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from vseg.arrays import Palette, Point
from vseg.engine.moment import Moment
from vseg.engine.palette import similarity
from vseg.segmentation.tuning import LINKS


@dataclass(frozen=True, slots=True)
class CameraPose:
    """The similarity z -> scale * z + offset from a shot's first frame to this one."""

    scale: complex = 1
    offset: complex = 0

    def advanced(self, moment: Moment) -> Self:
        """From the frame before into this one."""
        height, width = moment.image.shape[:2]
        centre = complex(width, height) / 2
        spokes = [complex(x * width, y * height) / 4 for x in (-1, 1) for y in (-1, 1)]
        places = (centre + spoke for spoke in spokes)
        before = [z - complex(*moment.camera_shift((z.real, z.imag)).tolist()) for z in places]
        middle = sum(before) / len(before)
        scale = sum(
            (z - middle).conjugate() * spoke for z, spoke in zip(before, spokes, strict=True)
        )
        scale /= sum(abs(z - middle) ** 2 for z in before)
        return type(self)(scale * self.scale, centre + scale * (self.offset - middle))

    def seen_from(self, other: "CameraPose", point: Point) -> Point:
        """Where a point of the background in this frame lies in the other."""
        place = other.scale * (complex(*point) - self.offset) / self.scale + other.offset
        return np.array([place.real, place.imag])


@dataclass(frozen=True, slots=True, eq=False)
class Endpoint:
    """An object at the start or the end of a stretch in which it was seen."""

    frame: int
    camera: CameraPose
    centre: Point
    velocity: Point
    area: float
    palette: Palette
    cropped: bool
    """It touches the frame's edge, where objects come and go."""


def link_odds(end: Endpoint, start: Endpoint, *, accounted_for: bool = False) -> float:
    """The log-odds that they are one object, against that one ends and another starts.

    The time between is `accounted_for` if contacts with other objects lead from one to the other.
    """
    frames = start.frame - end.frame
    way = start.centre - end.camera.seen_from(start.camera, end.centre)
    miss = sum(math.dist(way, each.velocity * frames) ** 2 for each in (end, start)) / 2
    speed = (math.hypot(*end.velocity) + math.hypot(*start.velocity)) / 2
    near = math.sqrt((end.area + start.area) / 2) / 2
    spread = near + frames * (LINKS.drift * speed + near / 25)
    by_place = -3 * math.log(1 + miss / spread**2 / 2)  # Student's t: objects do turn round.
    if not accounted_for:
        by_place -= math.log(spread / near) + 1
    by_colour = LINKS.colour_weight * (
        similarity(end.palette, start.palette) - LINKS.usual_similarity
    )
    growth = math.log(end.area / start.area) ** 2 / (1 + frames / 30)
    by_size = -LINKS.size_weight * math.log(1 + growth)
    return by_place + by_colour + by_size + LINKS.ending * (1 - (end.cropped + start.cropped) / 3)
