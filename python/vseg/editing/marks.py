"""What a user draws on one frame to say where one object is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Mask
from vseg.errors import VsegError
from vseg.io import MaskInput

MarkPoints: TypeAlias = Sequence[Sequence[float]]
"""x and y in pixels of the input. The middle of the top left pixel is 0, 0."""

FARTHEST = 30_000  # Pixels from the origin. OpenCV draws no thicker line.
STROKE_RADIUS = 1.5  # Pixels.


@dataclass(frozen=True, slots=True)
class Box:
    """A tight box around the object."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Strokes:
    """Lines along the object, and on what must stay out."""

    include: Sequence[MarkPoints]
    exclude: Sequence[MarkPoints] = ()


@dataclass(frozen=True, slots=True)
class Clicks:
    """Points on the object, and on what must stay out. They need the network."""

    include: MarkPoints
    exclude: MarkPoints = ()


@dataclass(frozen=True, slots=True)
class Brush:
    """A line that is added to the object's mask, or taken from it."""

    points: MarkPoints
    radius: float
    erase: bool = False


Mark: TypeAlias = MaskInput | Box | Strokes | Clicks | Brush


def checked_points(points: MarkPoints) -> NDArray[np.float64]:
    """(N, 2), with N of 1 or more."""
    try:
        array = np.array(points, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.shape[1:] != (2,) or not len(array) or not (abs(array) < FARTHEST).all():
        raise VsegError("points must be one or more pairs of x and y, in pixels")
    return array


def draw_lines(lines: Sequence[MarkPoints], radius: float, shape: tuple[int, ...]) -> Mask:
    """The pixels within `radius` of the lines."""
    if not 0 < radius < FARTHEST / 2:
        raise VsegError(f"a brush's radius must be a positive number of pixels, not {radius!r}")
    canvas = np.zeros(shape, np.uint8)
    for line in lines:
        points = checked_points(line).round().astype(np.int32)
        # The first point is doubled, so that a lone one is a dot.
        cv2.polylines(canvas, [np.vstack([points[:1], points])], False, 1, max(1, int(2 * radius)))
    return canvas.view(bool)
