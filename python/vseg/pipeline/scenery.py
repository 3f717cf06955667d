"""Blobs of foreground whose very shape or blankness shows that flow has erred there."""

import math
from cmath import phase
from dataclasses import dataclass

import cv2
import numpy as np

from vseg._core.labelling import Region, connected_components, measure_regions
from vseg._core.segmentation import rim_contrasts
from vseg.arrays import Flow, Mask
from vseg.engine.fields import middle
from vseg.engine.moment import Moment
from vseg.motion import Observation
from vseg.windows import window


@dataclass(frozen=True, slots=True, kw_only=True)
class SceneryOptions:
    least_edge: float = 5
    """Lab units, along an outline. On a blank floor, flow is that of whatever passes near."""
    stature: float = 0.4
    """Of the camera's own height. Before an advancing camera, what is lower and moves along..."""
    slender: float = 2.5
    """...or is this many times as long as wide and lies along..."""
    aim: float = math.radians(20)
    """...the line from where the camera is heading, to within this, is part of the way."""


def without_scenery(
    foreground: Mask, observation: Observation, moment: Moment, options: SceneryOptions
) -> Mask:
    """Less the blobs that show nothing, and the lane marks and rails beside an advancing camera."""
    transition = observation.before or observation.after
    heading = transition.background.heading if transition else None
    velocity = moment.relative_velocity if heading else None
    blobs = connected_components(foreground)
    contrasts = rim_contrasts(blobs, moment.small.lab)
    for blob, region in measure_regions(blobs).items():
        around = window(region.box)
        is_scenery = contrasts.get(blob, math.inf) < options.least_edge
        if heading and velocity is not None:
            is_scenery |= _lines_the_way(
                heading, region, blobs[around] == blob, velocity[around], options
            )
        if is_scenery:
            foreground[around] &= blobs[around] != blob
    return foreground


def _lines_the_way(
    heading: tuple[float, float],
    region: Region,
    pixels: Mask,
    velocity: Flow,
    options: SceneryOptions,
) -> bool:
    """The horizon runs through `heading`, at the camera's height above the ground."""
    bearing = complex(*region.centroid) - complex(*heading)

    def is_along(direction: complex) -> bool:
        return abs(math.remainder(phase(direction) - phase(bearing), math.pi)) < options.aim

    _, top, _, height = region.box
    is_low = height < options.stature * abs(top + height - heading[1])
    sums = cv2.moments(pixels.view(np.uint8))
    tilt, size = complex(sums["mu20"] - sums["mu02"], 2 * sums["mu11"]), sums["mu20"] + sums["mu02"]
    is_line = size + abs(tilt) > options.slender**2 * (size - abs(tilt))
    is_upright = -tilt.real > abs(tilt.imag)  # As someone is who walks just ahead.
    return (is_low and is_along(complex(*middle(velocity[pixels])))) or (
        is_line and not is_upright and is_along(tilt**0.5)
    )
