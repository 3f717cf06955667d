"""Cutting out all that moves or has moved in one shot, without telling objects apart."""

import numpy as np

from vseg.arrays import Field, Mask
from vseg.evidence import Observation
from vseg.masks import ColourGrid, graph_cut

# Weights and biases in log-odds, tuned on the DAVIS clips, whole, cropped and composed.
MOTION_WEIGHT = 0.85
LEAST_MOTION = -6.0
LEARNING_BIAS = 1.0
LOCAL_WEIGHT, LOCAL_BIAS = 1.0, 1.0
GLOBAL_WEIGHT, GLOBAL_BIAS = 2.0, 1.3
MOST_COLOUR = 4.0
SMOOTHNESS = 16.0

LOCAL_CELL = 40
"""Working pixels."""
LOCAL_FADE, GLOBAL_FADE = 0.7, 0.9
"""The share of the colour counts that each frame keeps."""


class Foreground:
    def __init__(self, shape: tuple[int, int]) -> None:
        self._local = ColourGrid(*shape, int(LOCAL_CELL))
        self._global = ColourGrid(*shape, 100 * max(shape))

    def cut(self, observation: Observation) -> tuple[Mask, Field]:
        """The foreground, and each pixel's probability of lying in it."""
        lab, motion = observation.step.image.lab, observation.motion.log_odds
        belief = _sigmoid(motion + LEARNING_BIAS)
        odds = np.asarray(MOTION_WEIGHT * np.maximum(motion, LEAST_MOTION), np.float32)
        for grid, fade, weight, bias in (
            (self._local, LOCAL_FADE, LOCAL_WEIGHT, LOCAL_BIAS),
            (self._global, GLOBAL_FADE, GLOBAL_WEIGHT, GLOBAL_BIAS),
        ):
            grid.fade(fade)
            grid.learn(lab, belief, 1 - belief)
            odds += weight * np.clip(
                grid.log_odds(lab, 0.05, 0.5) + bias, -MOST_COLOUR, MOST_COLOUR
            )
        return graph_cut(odds, lab, SMOOTHNESS), _sigmoid(odds)


def _sigmoid(log_odds: Field) -> Field:
    return np.asarray(1 / (1 + np.exp(-log_odds)), np.float32)
