"""What the engine is given for each frame, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import EllipsisType
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg._core.labelling import round_trip_error
from vseg._core.motion import fit_background
from vseg.arrays import Field, Flow, Labels, Mask, Pixels
from vseg.engine.fields import middle
from vseg.engine.window import Point, size_of
from vseg.frames import WorkingImage

Pixelwise: TypeAlias = EllipsisType | tuple[slice, slice] | tuple[NDArray[np.intp], ...]
"""An index into the rows and columns of an image."""


@dataclass(frozen=True, eq=False)
class Neighbour:
    """The frame before or after the current one. Flows are in working pixels."""

    image: Pixels
    flow: Flow
    """On the current frame, pointing into this one."""
    reverse: Flow
    """On this frame, pointing into the current one."""
    background: Flow
    """What `flow` would be if the frame showed only background."""
    noise: float
    """The median distance of the background's `flow` from `background`."""
    repeats: bool = False
    """The two frames are copies of one, and so say nothing about motion."""

    @classmethod
    def fitted(
        cls, image: Pixels, flow: Flow, reverse: Flow, grey: Pixels, objects: Mask | None
    ) -> Self:
        """With the background's motion fitted around the `objects` in the current frame, `grey`."""
        covered = np.zeros(grey.shape, bool) if objects is None else objects
        return cls(image, flow, reverse, *fit_background(grey, flow, reverse, covered))

    @cached_property
    def round_trip(self) -> Field:
        """How far each pixel ends from its start after going there and back."""
        return round_trip_error(self.flow, self.reverse)


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame between its neighbours, in the order in which objects are being followed."""

    image: Pixels
    """RGB, at the input's size."""
    small: WorkingImage
    before: Neighbour | None
    after: Neighbour | None

    @property
    def neighbours(self) -> list[Neighbour]:
        """One or two; none only in a shot of one frame."""
        return [each for each in (self.before, self.after) if each is not None]

    @property
    def velocity(self) -> Flow:
        """Each pixel's motion, in working pixels per frame."""
        return self.motion_at(...)[0]

    @property
    def relative_velocity(self) -> Flow:
        """The same, less the background's."""
        return self.motion_at(...)[1]

    def motion_at(self, at: Pixelwise, *, past: bool = False) -> tuple[Flow, Flow]:
        """Those two, of some pixels: out of this frame if possible, or into it if `past` is set."""
        if not self.neighbours:
            still = np.zeros((*self.small.grey[at].shape, 2), np.float32)
            return still, still
        nearest = self.neighbours[0 if past else -1]
        flow, sign = nearest.flow[at], 1 if nearest is self.after else -1
        return sign * flow, sign * (flow - nearest.background[at])

    def median_motion(self, points: NDArray[np.float64]) -> tuple[Point, Point]:
        """The same for the median of (N, 2) points of the image, in its pixels."""
        columns, rows = (points / self._scale).astype(np.intp).T
        shift, velocity = self.motion_at((rows, columns))
        return middle(shift) * self._scale, middle(velocity) * self._scale

    def camera_shift(self, point: Point) -> Point:
        """How far the background near a point of the image has moved since the frame before."""
        if self.before is None:
            return np.zeros(2)
        scale, (height, width) = self._scale, self.small.shape
        x, y = (point / scale).tolist()
        column, row = min(max(int(x), 0), width - 1), min(max(int(y), 0), height - 1)
        return np.asarray(-scale * self.before.background[row, column])

    @cached_property
    def _scale(self) -> Point:
        return size_of(self.image) / size_of(self.small.rgb)


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    labels: Labels
    """At the input's size or the working size."""
    confidence: Mapping[int, float]
    """From 0 to 1, for each object in `labels`."""
