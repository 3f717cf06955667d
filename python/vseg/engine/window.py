"""A rectangle of the frame, sampled at a resolution of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.features import pull, resample_flow
from vseg.arrays import Field, Flow, Mask, Pixels
from vseg.engine.fields import Array
from vseg.frames.working import SHORTEST_SIDE, resize
from vseg.windows import Box

Point = NDArray[np.float64]
"""x and y in pixels of the input, whose corner is at 0."""
Pair = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Window:
    corner: Point
    size: Point
    shape: tuple[int, int]
    """Rows and columns of samples."""

    @classmethod
    def whole(cls, image: Pixels, shape: tuple[int, int]) -> Self:
        return cls(np.zeros(2), size_of(image), shape)

    @classmethod
    def of_box(cls, box: Box) -> Self:
        """With a sample for each pixel."""
        return cls(np.array(box[:2], float), np.array(box[2:], float), (box[3], box[2]))

    @classmethod
    def spanning(cls, low: Point, high: Point, image: Pixels, samples: float) -> Self:
        """Whole pixels of `image` from `low` to `high`, as at most about so many samples."""
        limit = size_of(image)
        low = np.maximum(np.minimum(np.floor(low), limit - SHORTEST_SIDE), 0)
        size = np.minimum(np.maximum(np.ceil(high), low + SHORTEST_SIDE), limit) - low
        step = max(math.sqrt(size.prod() / samples), 1)
        columns, rows = np.maximum(np.round(size / step), SHORTEST_SIDE).astype(int).tolist()
        return cls(low, size, (rows, columns))

    @cached_property
    def step(self) -> Point:
        """Pixels of the input between samples."""
        return self.size / self.shape[::-1]

    @cached_property
    def _grid(self) -> list[float]:
        """The first sample's x and y, and the steps. Plain numbers are quicker than arrays."""
        return [*(self.corner + self.step / 2).tolist(), *self.step.tolist()]

    @cached_property
    def slices(self) -> tuple[slice, slice]:
        (left, top), (right, bottom) = self.corner, self.corner + self.size
        return slice(int(top), int(bottom)), slice(int(left), int(right))

    def shifted(self, offset: Point, image: Pixels) -> Self:
        """Moved by about `offset`, as far as `image` reaches."""
        corner = np.rint(self.corner + offset).clip(0, size_of(image) - self.size)
        return type(self)(corner, self.size, self.shape)

    def cut(self, image: Pixels) -> Pixels:
        return resize(image[self.slices], *self.shape)

    def cut_mask(self, mask: Mask) -> Mask:
        """A mask of the input's size at this window's samples. It stays non-empty however thin."""
        inside = mask[self.slices].astype(np.float32)
        share = cv2.resize(inside, self.shape[::-1], interpolation=cv2.INTER_AREA)
        return np.asarray(share > share.max() / 2)

    def coordinates(self, origin: Point, unit: float | Point) -> list[Field]:
        """The x and the y of each sample, measured from `origin` in `unit` pixels."""
        start, step = (self.corner + self.step / 2 - origin) / unit, self.step / unit
        x, y = np.empty((2, *self.shape), np.float32)
        x[:] = np.float32(start[0] + step[0] * np.arange(self.shape[1]))
        y[:] = np.float32(start[1] + step[1] * np.arange(self.shape[0])[:, None])
        return [x, y]

    def placement(self, other: "Window") -> tuple[Pair, Pair]:
        """The column and row of `other` at which the first sample lies, and the step in those."""
        (x, y, across, down), (left, top, wide, high) = self._grid, other._grid
        return ((x - left) / wide, (y - top) / high), (across / wide, down / high)

    def resample(self, values: Array, source: "Window", border: int = cv2.BORDER_CONSTANT) -> Array:
        """`values`, which lie on `source`, at this window's samples; by default 0 beyond it."""
        (left, top), (across, down) = self.placement(source)
        to_source = np.array([[across, 0, left], [0, down, top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cast(Array, cv2.warpAffine(values, to_source, self.shape[::-1], None, flags, border))

    def resample_flow(self, flow: Flow, source: "Window") -> Flow:
        """The same for a flow, whose unit is the step between samples."""
        return resample_flow(flow, *self.placement(source), self.shape)

    def pull(self, fields: list[Field], source: "Window", flow: Flow) -> list[Field]:
        """`fields`, which lie on `source` in another frame, where `flow` takes each sample."""
        return pull(fields, *self.placement(source), flow)

    def between(self, low: Point, high: Point) -> Mask:
        """The samples within a box."""
        corners = np.round((np.array([low, high]) - self.corner) / self.step)
        (left, top), (right, bottom) = np.maximum(corners, 0).astype(int)
        inside = np.zeros(self.shape, bool)
        inside[top:bottom, left:right] = True
        return inside

    def bounds(self, mask: Mask) -> tuple[Point, Point]:
        """The corners of the box around a mask that is not empty."""
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        low = self.corner + self.step * (left, top)
        return low, low + self.step * (width, height)

    def centroid(self, mask: Mask) -> Point:
        moments = cv2.moments(mask.view(np.uint8))
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        return cast(Point, self.corner + self.step * (centre + 0.5))

    def area(self, mask: Mask) -> float:
        return float(np.count_nonzero(mask) * self.step.prod())


def overlapping(windows: Sequence[Window]) -> list[list[int]]:
    """The positions of each two windows that overlap, both ways round."""
    lows = np.reshape([each.corner for each in windows], (-1, 2))
    highs = lows + np.reshape([each.size for each in windows], (-1, 2))
    meet = ((lows[:, None] < highs) & (lows < highs[:, None])).all(axis=2)
    return np.argwhere(meet & ~np.eye(len(windows), dtype=bool)).tolist()


def size_of(image: Pixels) -> Point:
    return np.array([image.shape[1], image.shape[0]], float)
