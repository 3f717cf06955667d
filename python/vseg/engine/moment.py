"""What the engine is given for each frame, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from vseg._core import engine
from vseg._core.motion import fit_background
from vseg.arrays import Flow, Labels, Mask, Pixels
from vseg.engine.fields import middle
from vseg.frames import WorkingImage
from vseg.motion import Observation, Transition
from vseg.workers import SERIAL, Workers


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


@dataclass(frozen=True, eq=False)
class Moment(engine.Moment):
    """A frame between its neighbours, in the order in which objects are being followed."""

    image: Pixels
    """RGB, at the input's size."""
    small: WorkingImage
    before: Neighbour | None
    after: Neighbour | None
    workers: Workers = SERIAL
    """Those among whom the frame's objects are shared."""

    def __post_init__(self) -> None:
        super().__init__(self.image, self.small.lab, self.before, self.after)

    @classmethod
    def observed(cls, observation: Observation) -> Self:
        """At the working size. No object cuts itself out of it, so none reads a neighbour."""
        image, into, out = observation.step.image, observation.before, observation.after

        def neighbour(transition: Transition, *, forward: bool) -> Neighbour:
            link, seen = transition.link, transition.onward if forward else transition.back
            flows = (link.forward, link.backward) if forward else (link.backward, link.forward)
            background = transition.background.flow(forward=forward)
            noise = float(middle(seen.speed[::8, ::8].ravel()))
            return Neighbour(image.rgb, *flows, background, noise, transition.repeats)

        before = None if into is None else neighbour(into, forward=False)
        after = None if out is None else neighbour(out, forward=True)
        return cls(image.rgb, image, before, after)

    @property
    def neighbours(self) -> list[Neighbour]:
        """One or two; none only in a shot of one frame."""
        return [each for each in (self.before, self.after) if each is not None]

    @property
    def velocity(self) -> Flow:
        """Each pixel's motion, in working pixels per frame."""
        return self._onward(lambda nearest: nearest.flow)

    @property
    def relative_velocity(self) -> Flow:
        """The same, less the background's."""
        return self._onward(lambda nearest: nearest.flow - nearest.background)

    def _onward(self, motion: Callable[[Neighbour], Flow]) -> Flow:
        """Out of this frame if possible, or else into it."""
        if self.after is not None:
            return motion(self.after)
        return -motion(self.before) if self.before else np.zeros((*self.small.shape, 2), np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    labels: Labels
    """At the input's size or the working size."""
    confidence: Mapping[int, float]
    """From 0 to 1, for each object in `labels`."""
