"""Boxes, as left, top, width and height."""

import math
from typing import TypeAlias

Box: TypeAlias = tuple[int, int, int, int]


def window(box: Box) -> tuple[slice, slice]:
    left, top, width, height = box
    return slice(max(top, 0), max(top + height, 0)), slice(max(left, 0), max(left + width, 0))


def gap(first: Box, second: Box) -> float:
    """The distance between two boxes; 0 if they touch."""
    across = max(first[0] - second[0] - second[2], second[0] - first[0] - first[2], 0)
    down = max(first[1] - second[1] - second[3], second[1] - first[1] - first[3], 0)
    return math.hypot(across, down)
