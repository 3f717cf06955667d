"""The lines and zones that users draw on the picture, in pixels of the input."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vseg.arrays import Mask
from vseg.errors import VsegError
from vseg.motion.camera import Points, mapped, resizing

Coordinates: TypeAlias = tuple[float, float]
Shapes: TypeAlias = Mapping[str, ArrayLike] | Iterable[ArrayLike]
"""Corners, as x and y in turn or in pairs, or a round zone's x, y and radius.

Shapes without names are numbered from 1.
"""

CIRCLE_CORNERS = 180  # The polygon is then within 0.02% of the radius.


@dataclass(frozen=True, eq=False)
class Line:
    """A segment. Its positive side is to the right of a steep one, and below a flat one."""

    name: str
    corners: Points
    normal: Coordinates

    @classmethod
    def through(cls, name: str, corners: Points) -> Self:
        if len(corners) != 2:
            raise VsegError(f"line {name!r} needs four numbers: X1,Y1,X2,Y2")
        x, y = corners[1] - corners[0]
        if x == y == 0:
            raise VsegError(f"line {name!r} starts and ends at the same point")
        normal = np.array([y, -x]) / np.hypot(x, y)
        normal *= np.sign(normal[np.abs(normal).argmax()])
        return cls(name, corners, (float(normal[0]), float(normal[1])))

    @property
    def directions(self) -> tuple[str, str]:
        """The names for crossing to the negative side, and to the positive."""
        return ("left", "right") if abs(self.normal[0]) >= abs(self.normal[1]) else ("up", "down")

    def offset(self, point: Coordinates) -> float:
        """The signed distance from the endless line."""
        return float((point - self.corners.mean(axis=0)) @ self.normal)

    def spans(self, point: Coordinates) -> bool:
        """Whether a point of the endless line lies between the ends."""
        start, end = self.corners
        return bool((point - start) @ (point - end) <= 0)


@dataclass(frozen=True, eq=False)
class Zone:
    """A polygon."""

    name: str
    corners: Points

    @classmethod
    def through(cls, name: str, corners: Points) -> Self:
        if len(corners) == 2:
            (left, top), (right, bottom) = corners
            corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        if np.linalg.matrix_rank(corners - corners[0]) < 2:
            raise VsegError(
                f"zone {name!r} has no area; give a rectangle's opposite corners as X1,Y1,X2,Y2, "
                "three or more corners of a polygon, or a circle as X,Y,RADIUS"
            )
        return cls(name, corners)

    def depth(self, point: Coordinates) -> float:
        """The distance from the outline: positive inside and negative outside."""
        return cv2.pointPolygonTest(self.corners.astype(np.float32), point, measureDist=True)

    def mask(self, input_shape: tuple[int, ...], shape: tuple[int, ...]) -> Mask:
        """The zone on a copy of the input that has been resized to `shape`."""
        corners = mapped(resizing(input_shape, shape), self.corners).round().astype(np.int32)
        return np.asarray(cv2.fillPoly(np.zeros(shape[:2], np.uint8), [corners], 1), bool)


def read_lines(lines: Shapes, shape: tuple[int, ...]) -> list[Line]:
    """Check a user's lines against frames of this shape."""
    return [Line.through(*each) for each in _named_corners("line", lines, shape)]


def read_zones(zones: Shapes, shape: tuple[int, ...]) -> list[Zone]:
    """Check a user's zones against frames of this shape."""
    return [Zone.through(*each) for each in _named_corners("zone", zones, shape)]


def check_inside(owner: str, points: Points, shape: tuple[int, ...]) -> None:
    height, width = shape[:2]
    for x, y in points:
        if not (0 <= x <= width and 0 <= y <= height):
            raise VsegError(
                f"{owner} has the point {x:g},{y:g} outside the frame, "
                f"which is {width}x{height} pixels"
            )


def _named_corners(
    kind: str, shapes: Shapes, shape: tuple[int, ...]
) -> Iterable[tuple[str, Points]]:
    for key, given in shapes.items() if isinstance(shapes, Mapping) else enumerate(shapes, 1):
        owner = f"{kind} {str(key)!r}"
        try:
            numbers = np.array(given, np.float64)
            is_round = kind == "zone" and numbers.shape == (3,)
            corners = (numbers[:2] if is_round else numbers).reshape(-1, 2)
        except (ValueError, TypeError):
            raise VsegError(f"{owner} needs an x and a y for each point") from None
        if len(corners) < 2 and not is_round:
            raise VsegError(f"{owner} needs two or more points")
        check_inside(owner, corners, shape)
        yield str(key), corners + _circle(owner, numbers[2], shape) if is_round else corners


def _circle(owner: str, radius: float, shape: tuple[int, ...]) -> Points:
    longest = math.hypot(*shape[:2])
    if not 0 < radius <= longest:
        raise VsegError(f"{owner} needs a radius between 0 and {longest:.0f}, not {radius:g}")
    angles = np.linspace(0, 2 * np.pi, CIRCLE_CORNERS, endpoint=False)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])
