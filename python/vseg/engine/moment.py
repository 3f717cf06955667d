"""What the engine is given for each frame, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass

from vseg.arrays import Flow, Labels, Pixels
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
        """One or two."""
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


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    labels: Labels
    """At the input's size or the working size."""
    confidence: Mapping[int, float]
    """From 0 to 1, for each object in `labels`."""
