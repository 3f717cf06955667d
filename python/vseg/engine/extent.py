"""Where an object is and how it moves, the parts that are hidden for now included."""

import math

import numpy as np

from vseg.arrays import Field, Pixels
from vseg.engine.moment import Moment
from vseg.engine.options import EXTENT
from vseg.engine.sighting import Sighting
from vseg.engine.window import Point, Window
from vseg.windows import Box


class Extent:
    """Grows with the mask at once, but keeps its size and speed when the mask suddenly shrinks."""

    def __init__(self, seen: Sighting) -> None:
        self.low, self.high, self.centre = seen.low, seen.high, seen.centre
        self.area, self.spread = seen.area, seen.spread
        self.velocity = seen.velocity
        """Against the background, over the last few frames."""
        self.shift = seen.shift
        """In the image, from one frame to the next."""
        self.visible = 1.0
        """The share of its usual area that the last mask had."""
        self.last_seen, self.frames_lost = self.centre, 0
        self._flow_trust = 1.0

    @property
    def lost(self) -> bool:
        return self.frames_lost > 0

    @property
    def radius(self) -> float:
        """The side of a square of its area."""
        return math.sqrt(self.area)

    @property
    def box(self) -> Box:
        """Around its ellipse."""
        x, y = self.centre.tolist()
        across, down = (2 * np.sqrt(self.spread.diagonal())).tolist()
        return round(x - across), round(y - down), round(2 * across), round(2 * down)

    def window(self, image: Pixels, samples: float) -> Window:
        margin = EXTENT.margin * self.radius + EXTENT.least_margin * math.hypot(*image.shape[:2])
        return Window.spanning(self.low - margin, self.high + margin, image, samples)

    def position(self, window: Window) -> list[Field]:
        """The x and y of each sample from the object's centre, in radii."""
        return window.coordinates(self.centre, self.radius)

    def deviations(self, x: Field, y: Field) -> Field:
        """The Mahalanobis distance of points. A solid ellipse ends at 2."""
        (xx, xy), (_, yy) = self.spread.tolist()
        x, y = x - np.float32(self.centre[0]), y - np.float32(self.centre[1])
        squares = (yy * x * x + xx * y * y - 2 * xy * x * y) / (xx * yy - xy * xy)
        return np.asarray(np.sqrt(np.abs(squares)), np.float32)

    def move(self, offset: Point) -> None:
        self.low, self.high = self.low + offset, self.high + offset
        self.centre = self.centre + offset

    def scale(self, area_ratio: float) -> None:
        self.area, self.spread = self.area * area_ratio, self.spread * area_ratio

    def predict(self, moment: Moment) -> None:
        """Move into the next frame: by its flow, or on its old course as far as it was hidden."""
        coasting = self.velocity + moment.camera_shift(self.centre)
        self.shift = coasting + self._flow_trust * (self.shift - coasting)
        self.move(self.shift)

    def observe(self, seen: Sighting | None, *, placed: bool = False) -> None:
        """If a contest has `placed` it among others, the mask says little of its size or place."""
        self.visible = 0 if seen is None else min(seen.area / self.area, 1)
        self.frames_lost = self.frames_lost + 1 if self.visible < EXTENT.lost else 0
        self._flow_trust = 0 if placed else min(2 * self.visible, 1) ** 2
        if not self.lost:
            self.last_seen = self.centre
        if seen is None:
            return
        self.shift = seen.shift
        turn = EXTENT.turning * self.visible**2
        self.velocity = self.velocity + turn * (seen.velocity - self.velocity)

        shrink, retract, centre = (
            float(np.interp(self.visible, (0.5, 0.95), rates))
            for rates in (EXTENT.shrinking, EXTENT.retracting, EXTENT.centring)
        )
        self.low = np.minimum(seen.low, self.low + retract * (seen.low - self.low))
        self.high = np.maximum(seen.high, self.high + retract * (seen.high - self.high))
        if not placed:
            rate = EXTENT.growing if seen.area > self.area else shrink
            self.area += rate * (seen.area - self.area)
            self.spread = self.spread + rate * (seen.spread - self.spread)
            self.centre = self.centre + centre * (seen.centre - self.centre)
