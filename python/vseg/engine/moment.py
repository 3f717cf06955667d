"""What the engine is given for each frame, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vseg._core.motion import fit_background
from vseg.arrays import Flow, Labels, Mask, Pixels
from vseg.engine.fields import middle
from vseg.engine.window import Point, size_of
from vseg.frames import WorkingImage


@dataclass(frozen=True, slots=True, eq=False)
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


@dataclass(frozen=True, slots=True, eq=False)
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
        nearest = self.neighbours[-1]
        return nearest.flow if nearest is self.after else -nearest.flow

    @property
    def relative_velocity(self) -> Flow:
        """The same, less the background's."""
        nearest = self.neighbours[-1]
        relative = nearest.flow - nearest.background
        return relative if nearest is self.after else -relative

    def past_velocity(self, around: tuple[slice, slice]) -> Flow:
        """In part of the working image: the motion into this frame, against the background."""
        if not self.neighbours:
            return np.zeros((*self.small.grey[around].shape, 2), np.float32)
        nearest = self.neighbours[0]
        relative = nearest.flow[around] - nearest.background[around]
        return relative if nearest is self.after else -relative

    def median_motion(self, points: NDArray[np.float64]) -> tuple[Point, Point]:
        """Of (N, 2) points of the image: their motion, and that less the background's."""
        if not self.neighbours:
            return np.zeros(2), np.zeros(2)
        nearest, scale = self.neighbours[-1], self._scale()
        columns, rows = (points / scale).astype(np.intp).T
        flow = nearest.flow[rows, columns]
        both = middle(np.hstack([flow, flow - nearest.background[rows, columns]]))
        both = both * (1 if nearest is self.after else -1)
        return both[:2] * scale, both[2:] * scale

    def camera_shift(self, point: Point) -> Point:
        """How far the background near a point of the image has moved since the frame before."""
        if self.before is None:
            return np.zeros(2)
        scale, (height, width) = self._scale(), self.small.shape
        column, row = np.clip(point / scale, 0, (width - 1, height - 1)).astype(int)
        return np.asarray(-scale * self.before.background[row, column])

    def _scale(self) -> Point:
        return size_of(self.image) / size_of(self.small.rgb)


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    labels: Labels
    """At the input's size or the working size."""
    confidence: Mapping[int, float]
    """From 0 to 1, for each object in `labels`."""
