"""What shows of one object in one frame."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels, Mask, Pixels
from vseg.engine.fields import scattered
from vseg.engine.moment import Moment
from vseg.engine.palette import Palette, bands_at, colour_bins, palette_of
from vseg.engine.window import Point, Window, size_of
from vseg.windows import Box, window

PALETTE_POINTS = 2000
"""More would cost time and change nothing."""


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """Lengths are in pixels of the moment's image, and time runs as the pass does."""

    low: Point
    high: Point
    """The corners of its box."""
    area: float
    centre: Point
    spread: NDArray[np.float64]
    """The 2 x 2 covariance of its pixels."""
    palette: Palette
    shift: Point
    """Where the flow takes it in the next frame."""
    velocity: Point
    """The same against the background."""
    cropped: bool
    """It touches the frame's edge."""

    @property
    def box(self) -> Box:
        (left, top), (width, height) = self.low.tolist(), (self.high - self.low).tolist()
        return round(left), round(top), round(width), round(height)

    @classmethod
    def of_label(cls, moment: Moment, labels: Labels, label: int, box: Box) -> Self:
        """Of the pixels of `label` within `box`, in a moment whose image is its working image."""
        around = window(box)
        return cls.of(moment, Window.of_box(box), labels[around] == label, moment.small.lab[around])

    @classmethod
    def of(cls, moment: Moment, where: Window, mask: Mask, lab: Pixels) -> Self:
        """Of a mask that is not empty. It and `lab` lie on the window `where`."""
        low, high = where.bounds(mask)
        sums, step = cv2.moments(mask.view(np.uint8)), where.step
        count, limit = sums["m00"], size_of(moment.image)
        centre = where.corner + step * (sums["m10"] / count + 0.5, sums["m01"] / count + 0.5)
        spread = np.array([[sums["mu20"], sums["mu11"]], [sums["mu11"], sums["mu02"]]]) / count
        spread = (spread + np.eye(2) / 2) * np.outer(step, step)

        chosen = scattered(mask, PALETTE_POINTS)
        rows, columns = np.divmod(chosen, mask.shape[1])
        points = where.corner + step * (np.column_stack([columns, rows]) + 0.5)
        bands = bands_at((points[:, 1] - centre[1]) / math.sqrt(spread[1, 1]))
        palette = palette_of(colour_bins(lab[rows, columns][None])[0], bands)
        shift, velocity = moment.median_motion(points[:: len(points) // 300 + 1])
        cropped = bool((low <= step).any() or (high >= limit - step).any())
        area = count * float(step.prod())
        return cls(low, high, area, centre, spread, palette, shift, velocity, cropped)
