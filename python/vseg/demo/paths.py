"""Where an object or the camera is in each frame."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np


class Pose(NamedTuple):
    """A place in the world, in pixels, and a clockwise turn in degrees."""

    x: float
    y: float
    angle: float = 0.0


Route: TypeAlias = Callable[[int], Pose]
"""The pose for each frame index."""


def glide(
    start: tuple[float, float], velocity: tuple[float, float] = (0, 0), spin: float = 0
) -> Route:
    """Steady motion from `start`, in pixels and degrees per frame."""
    (x, y), (dx, dy) = start, velocity
    return lambda index: Pose(x + dx * index, y + dy * index, spin * index)


def through(waypoints: Mapping[int, Sequence[float]]) -> Route:
    """Straight legs between {frame: (x, y) or (x, y, angle)}, at rest before and after them."""
    frames = sorted(waypoints)
    coordinates = np.transpose([Pose(*waypoints[frame]) for frame in frames])
    return lambda index: Pose(*(float(np.interp(index, frames, row)) for row in coordinates))
