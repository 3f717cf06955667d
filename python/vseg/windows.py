"""Boxes, and confining work to the part of a frame that matters."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Mask

Box: TypeAlias = tuple[int, int, int, int]
"""Left, top, width and height."""


def window(box: Box, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns of a box, which may reach outside the image."""
    left, top, width, height = box
    rows = slice(max(top - margin, 0), max(top + height + margin, 0))
    return rows, slice(max(left - margin, 0), max(left + width + margin, 0))


def window_around(mask: Mask, margin: int) -> tuple[slice, slice]:
    """The rows and columns of the mask's bounding box, grown by `margin` pixels."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return window((left, top, width, height), margin)


def offsets(sampled: Box, shape: tuple[int, ...], box: Box) -> tuple[Field, Field]:
    """The x and y from the centre of `box`, in its half sides, of a grid that covers `sampled`."""

    def along(axis: int) -> Field:
        count, half = shape[1 - axis], box[2 + axis] / 2
        places = sampled[axis] + (np.arange(count) + 0.5) * sampled[2 + axis] / count
        return np.asarray((places - box[axis]) / half - 1, np.float32)

    return along(0)[None], along(1)[:, None]


def gap(first: Box, second: Box) -> float:
    """The distance between two boxes; 0 if they touch."""
    across = max(first[0] - second[0] - second[2], second[0] - first[0] - first[2], 0)
    down = max(first[1] - second[1] - second[3], second[1] - first[1] - first[3], 0)
    return math.hypot(across, down)


def gaps(first: Sequence[Box], second: Sequence[Box]) -> NDArray[np.float64]:
    """The `gap` between each of the first boxes and each of the second."""
    one, other = np.array(first)[:, None], np.array(second)
    beyond = np.maximum(
        one[..., :2] - other[:, :2] - other[:, 2:], other[:, :2] - one[..., :2] - one[..., 2:]
    ).clip(0)
    return np.asarray(np.hypot(beyond[..., 0], beyond[..., 1]), np.float64)


def overlaps(first: Sequence[Box], second: Sequence[Box]) -> NDArray[np.float64]:
    """The intersection over union of each of the first boxes with each of the second."""
    one, other = np.array(first).reshape(-1, 1, 4), np.array(second).reshape(-1, 4)
    ends = np.minimum(one[..., :2] + one[..., 2:], other[:, :2] + other[:, 2:])
    shared = (ends - np.maximum(one[..., :2], other[:, :2])).clip(0).prod(axis=-1)
    either = one[..., 2:].prod(axis=-1) + other[:, 2:].prod(axis=-1) - shared
    return np.asarray(shared / either.clip(1), np.float64)


def tightened(box: Box, mask: Mask) -> tuple[Box, Mask]:
    """A mask that starts at the corner of `box`, cut down to the pixels that it has."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return (box[0] + left, box[1] + top, width, height), mask[window((left, top, width, height))]
