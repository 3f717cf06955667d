"""What motion says of each sample. Where an object moves as its background does, that is little."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from vseg.arrays import Field, Flow, Mask
from vseg.engine.fields import blur, grow, length, median, scattered, spread
from vseg.engine.outline.appearance import STRONGEST, Consensus
from vseg.engine.view import View

LEAST_SPEED = 0.15  # Samples a frame; below it, speeds are all alike.
SPEED_BIN = 0.5  # Of the logarithm of the speed.
SPEED_PRIOR = 20  # Samples.
CLEAR_MOTION = 2.5  # Times the flow's noise: the speed at which an object half counts as moving.
FLOW_NOISE = 0.1  # Samples a frame, added to what is measured.
SWAY_TOLERANCE = 4  # Times the usual spread of the object's flow: how differently a limb may move.
SWAY_KEEP = 0.9  # Per frame.

FLOW_CELL = 6  # Samples: the scale at which the two layers' flows are smoothed.
FLOW_BLEED = 4  # Samples by which an object's flow spills over its outline.
THIN_WEIGHT = 1e-3  # Of the outline's flow, which serves where an object has no interior.
COLOUR_NOISE = 1.5  # Lab distance.
TYPICAL_MISMATCH = 1.7  # Logarithm of the Lab distance that speaks for neither layer.
COVERED = 20  # Lab distance added where the background's source was under the object.

# Weights of the terms in the log-odds, tuned on DAVIS.
SPEED_WEIGHT, UNEXPLAINED_WEIGHT, LAYER_WEIGHT = 0.5, 0.65, 0.6
STRANGER_WEIGHT = 2.0  # Log-odds against a sample that moves, but not as the object could.


@dataclass(frozen=True, slots=True, eq=False)
class MotionCues:
    log_odds: Field
    gain: Field
    """The log of how much better the object's motion explains a sample than the camera's does."""


class Motion:
    def __init__(self) -> None:
        self._by_speed = Consensus([SPEED_BIN], SPEED_PRIOR)
        self._sway = 0.0

    def cues(
        self, view: View, belief: Field, outside: Field, reliable: Field, covered: Field
    ) -> MotionCues:
        """Compare the motions of the object and its background, given a rough idea of each.

        Args:
            view: The window.
            belief: From 0 to 1, where the object is expected.
            outside: From 0 to 1, where the background is.
            reliable: From 0 to 1, where the flow is.
            covered: From 0 to 1, where the background was hidden in the view's first side.
        """
        first, last = view.sides[0], view.sides[-1]
        inside = belief > 0.5
        # Next to an outline, one of the two flows is wrong; the geometric mean heeds the smaller.
        speed = np.sqrt(length(first.flow - first.background) * length(last.flow - last.background))
        noise = CLEAR_MOTION * ((first.noise + last.noise) / 2 + FLOW_NOISE)
        moving = 1 - 1 / (1 + (float(median(speed, inside)[0]) / noise) ** 2)

        core = np.where(grow(~inside, 1), THIN_WEIGHT * belief, reliable)
        around = reliable * outside * ~grow(inside, FLOW_BLEED)
        own = [spread(side.flow, core, FLOW_CELL) for side in view.sides]
        errors = [
            side.mismatches(flow, spread(side.flow, around, FLOW_CELL), side.background)
            for side, flow in zip(view.sides, own, strict=True)
        ]
        errors[0][-1] += COVERED * moving * covered
        by_object, by_around, by_camera = map(_error, zip(*errors, strict=True))

        movement = SPEED_WEIGHT * self._speed_log_odds(speed, belief)
        movement += UNEXPLAINED_WEIGHT * moving * (by_camera - TYPICAL_MISMATCH)
        # That a sample moves speaks for the object only if the object could move that way.
        apart = np.minimum(length(first.flow - own[0]), length(last.flow - own[-1]))
        self._sway = max(_sway(first.flow, inside), SWAY_KEEP * self._sway)
        kinship = 1 / (1 + np.square(apart / (SWAY_TOLERANCE * self._sway + noise)))
        weighed = kinship * movement - STRANGER_WEIGHT * np.square(1 - kinship)
        log_odds = np.where(movement > 0, weighed, movement)
        log_odds += LAYER_WEIGHT * (by_around - by_object)
        return MotionCues(log_odds, by_camera - by_object)

    def _speed_log_odds(self, speed: Field, belief: Field) -> Field:
        """How much likelier a sample's speed is on the object than off it, whatever their areas."""
        share = float(belief.mean())
        if not 0 < share < 1:
            return np.zeros_like(speed)
        odds = self._by_speed.log_odds([np.log(speed + LEAST_SPEED)], belief, math.inf)
        odds -= math.log(share / (1 - share) + 1e-3)
        return odds.clip(-STRONGEST, STRONGEST)


def _sway(flow: Flow, inside: Mask) -> float:
    """How far the flow within an object typically lies from its median; near 0 if it is rigid."""
    points = flow.reshape(-1, 2)[scattered(inside)]
    if not len(points):
        return 0.0
    return float(np.median(np.hypot(*(points - np.median(points, axis=0)).T)))


def _error(mismatches: Iterable[Field]) -> Field:
    """By the better neighbour, since a point that is hidden in one is seen in the other."""
    return np.asarray(np.log(blur(reduce(np.minimum, mismatches), 3) + COLOUR_NOISE))
