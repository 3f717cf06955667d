"""Where an object is, the parts that are hidden for now included."""

import math

import numpy as np

from vseg.arrays import Field, Mask, Pixels
from vseg.engine.window import Point, Window

MARGIN = 0.35  # Of the object's radius: room for limbs, and background to learn from.
LEAST_MARGIN = 0.02  # Of the frame's diagonal: room for a small object's change of speed.
LOST = 0.3  # The visible share below which an object is sought elsewhere too.
HALF_HIDDEN, WHOLE = 0.5, 0.95  # Visible shares between which a mask earns trust in its outline.

# Shares of the way to the mask's own figure that are gone in one frame, without and with trust.
SHRINKING = (0.06, 0.2)
RETRACTING = (0.02, 0.12)
CENTRING = (0.05, 0.5)
GROWING = 0.3


class Extent:
    """Grows with the mask at once, but keeps its size and speed when the mask suddenly shrinks."""

    def __init__(self, window: Window, mask: Mask) -> None:
        self.low, self.high = window.bounds(mask)
        self.centre, self.area = window.centroid(mask), window.area(mask)
        self.velocity: Point = np.zeros(2)
        self.visible = 1.0
        """The share of its usual area that the last mask had."""
        self.last_seen, self.frames_lost = self.centre, 0

    @property
    def lost(self) -> bool:
        return self.frames_lost > 0

    @property
    def radius(self) -> float:
        return math.sqrt(self.area)

    def window(self, image: Pixels, samples: float) -> Window:
        margin = MARGIN * self.radius + LEAST_MARGIN * math.hypot(*image.shape[:2])
        return Window.spanning(self.low - margin, self.high + margin, image, samples)

    def position(self, window: Window) -> list[Field]:
        """The x and y of each sample from the object's centre, in radii."""
        return window.coordinates(self.centre, self.radius)

    def move(self, offset: Point) -> None:
        self.low, self.high = self.low + offset, self.high + offset
        self.centre = self.centre + offset

    def observe(self, window: Window, mask: Mask, velocity: Point) -> None:
        area = window.area(mask)
        self.visible = min(area / self.area, 1)
        self.frames_lost = self.frames_lost + 1 if self.visible < LOST else 0
        if not self.lost:
            self.last_seen = self.centre
        if area == 0:
            return

        def rate(limits: tuple[float, float]) -> float:
            return float(np.interp(self.visible, (HALF_HIDDEN, WHOLE), limits))

        low, high = window.bounds(mask)
        self.area += (GROWING if area > self.area else rate(SHRINKING)) * (area - self.area)
        self.low = np.minimum(low, self.low + rate(RETRACTING) * (low - self.low))
        self.high = np.maximum(high, self.high + rate(RETRACTING) * (high - self.high))
        self.centre = self.centre + rate(CENTRING) * (window.centroid(mask) - self.centre)
        heed = min(self.visible / HALF_HIDDEN, 1) ** 2
        self.velocity = self.velocity + heed * (velocity - self.velocity)
