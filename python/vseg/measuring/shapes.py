"""The lines and zones that users draw on the picture, in pixels of the input."""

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
"""Corners, as x and y in turn or in pairs. Shapes without names are numbered from 1."""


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
                "or three or more corners of a polygon"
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


def _named_corners(
    kind: str, shapes: Shapes, shape: tuple[int, ...]
) -> Iterable[tuple[str, Points]]:
    height, width = shape[:2]
    for key, numbers in shapes.items() if isinstance(shapes, Mapping) else enumerate(shapes, 1):
        name = str(key)
        try:
            corners = np.array(numbers, np.float64).reshape(-1, 2)
        except (ValueError, TypeError):
            raise VsegError(f"{kind} {name!r} needs an x and a y for each point") from None
        if len(corners) < 2:
            raise VsegError(f"{kind} {name!r} needs two or more points")
        for x, y in corners:
            if not (0 <= x <= width and 0 <= y <= height):
                raise VsegError(
                    f"{kind} {name!r} has the point {x:g},{y:g} outside the frame, "
                    f"which is {width}x{height} pixels"
                )
        yield name, corners
