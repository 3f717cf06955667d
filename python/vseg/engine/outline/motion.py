"""What motion says of each sample. Where an object moves as its background does, that is little."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from vseg._core.features import spread_flow
from vseg.arrays import Field, Flow, Mask
from vseg.engine.fields import blur, grow, length, median, middle, scattered
from vseg.engine.outline.appearance import Consensus
from vseg.engine.outline.options import APPEARANCE, MOTION
from vseg.engine.view import View

FLOW_CELL = 6  # Samples: the scale at which the two layers' flows are smoothed.
FLOW_BLEED = 4  # Samples by which an object's flow spills over its outline.
COLOUR_NOISE = 1.5  # Lab distance.


@dataclass(frozen=True, slots=True, eq=False)
class MotionCues:
    log_odds: Field
    gain: Field
    """The log of how much better the object's motion explains a sample than the camera's does."""


class Motion:
    def __init__(self) -> None:
        self._by_speed = Consensus([0.5], prior=20, samples=0)  # Over the speed's logarithm.
        self._sway = 0.0

    def cues(
        self,
        view: View,
        belief: Field,
        outside: Field,
        reliable: Field | float = 1,
        covered: Field | float = 0,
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
        noise = MOTION.clear_motion * ((first.noise + last.noise) / 2 + MOTION.flow_noise)
        moving = 1 - 1 / (1 + (float(median(speed, inside)[0]) / noise) ** 2)

        # The flow at the outline is mixed, and serves only where an object has no interior.
        core = np.where(grow(~inside, 1), belief / 1000, reliable).astype(np.float32)
        around = reliable * outside * ~grow(inside, FLOW_BLEED)
        own = [spread_flow(side.flow, core, FLOW_CELL) for side in view.sides]
        errors = [
            side.mismatches(flow, spread_flow(side.flow, around, FLOW_CELL), side.background)
            for side, flow in zip(view.sides, own, strict=True)
        ]
        errors[0][-1] += MOTION.uncovered * moving * covered
        by_object, by_around, by_camera = map(_error, zip(*errors, strict=True))

        movement = MOTION.speed_weight * self._speed_log_odds(speed, belief)
        movement += MOTION.unexplained_weight * moving * (by_camera - MOTION.typical_mismatch)
        # That a sample moves speaks for the object only if the object could move that way.
        apart = np.minimum(length(first.flow - own[0]), length(last.flow - own[-1]))
        self._sway = max(_sway(first.flow, inside), 0.9 * self._sway)
        coherence = 1 / (1 + np.square(apart / (MOTION.sway_tolerance * self._sway + noise)))
        weighed = coherence * movement - MOTION.other_mover_weight * np.square(1 - coherence)
        log_odds = np.where(movement > 0, weighed, movement)
        log_odds += MOTION.layer_weight * (by_around - by_object)
        return MotionCues(log_odds, by_camera - by_object)

    def _speed_log_odds(self, speed: Field, belief: Field) -> Field:
        """How much likelier a sample's speed is on the object than off it, whatever their areas."""
        share = float(belief.mean())
        if not 0 < share < 1:
            return np.zeros_like(speed)
        odds = self._by_speed.log_odds([np.log(speed + MOTION.flow_noise)], belief, math.inf)
        odds -= math.log(share / (1 - share) + 1e-3)
        return odds.clip(-APPEARANCE.strongest, APPEARANCE.strongest)


def _sway(flow: Flow, inside: Mask) -> float:
    """How far the flow within an object typically lies from its median; near 0 if it is rigid."""
    points = flow.reshape(-1, 2)[scattered(inside)]
    return float(middle(length(points - middle(points)))) if len(points) else 0.0


def _error(mismatches: Iterable[Field]) -> Field:
    """By the better neighbour, since a point that is hidden in one is seen in the other."""
    return np.asarray(np.log(blur(reduce(np.minimum, mismatches), 3) + COLOUR_NOISE))
