"""Measuring the labelled regions of a frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vseg.arrays import Field, Flow, Labels
from vseg.engine import measure_regions, region_means
from vseg.motion import Observation
from vseg.objects.appearance import Look
from vseg.objects.mover import Sighting
from vseg.objects.palette import Bins, colour_bins, palette_of
from vseg.windows import window


@dataclass(frozen=True, eq=False)
class View:
    """One frame as the tracker sees it."""

    observation: Observation
    belief: Field
    """The probability that each pixel is foreground."""

    @cached_property
    def bins(self) -> Bins:
        return colour_bins(self.observation.step.image.lab)

    @cached_property
    def motion(self) -> tuple[Flow, Flow, Field]:
        """At half size: flow, flow against the background, and its speed, forward in time."""
        before, after = self.observation.before, self.observation.after
        if before is not None and (after is None or not before.repeats):
            return before.back.flow * np.float32(-2), before.back.relative, before.back.speed
        if after is not None:
            return after.onward.flow * np.float32(2), after.onward.relative, after.onward.speed
        still = np.zeros((*self.observation.motion.moving.shape, 2), np.float32)
        return still, still, np.zeros_like(self.observation.motion.moving)

    def sightings(self, keys: Labels) -> dict[int, Sighting]:
        odds = self.observation.motion
        height, width = odds.moving.shape
        half = np.ascontiguousarray(keys[: 2 * height : 2, : 2 * width : 2])
        flows, velocities, speeds, travels, activities = (
            region_means(half, values) for values in (*self.motion, odds.travel, odds.moving)
        )
        supports = region_means(keys, self.belief)
        found = {}
        for key, region in measure_regions(keys).items():
            around = window(region.box)
            inside = keys[around] == key
            # A sliver may have no pixel at half size.
            found[key] = Sighting(
                box=region.box,
                area=region.area,
                centre=np.array(region.centroid),
                palette=palette_of(self.bins[around][inside]),
                look=Look(self.observation.step.image.lab[around].copy(), inside),
                flow=np.array(flows.get(key, [0.0, 0.0])),
                velocity=np.array(velocities.get(key, [0.0, 0.0])),
                speed=speeds.get(key, [0.0])[0],
                travel=travels.get(key, [0.0])[0],
                activity=activities.get(key, [0.0])[0],
                support=supports[key][0],
            )
        return found
