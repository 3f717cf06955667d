"""Cutting out all that moves or has moved in one shot, without telling objects apart."""

import cv2
import numpy as np

from vseg._core.evidence import Plate
from vseg.arrays import Field, Mask
from vseg.evidence import Observation
from vseg.masks import ColourGrid, graph_cut, carry
from vseg.objects.geometry import window

# Weights and biases in log-odds, tuned on the DAVIS clips, whole, cropped and composed.
MOTION_WEIGHT = 0.8
LEAST_MOTION = -3.0
LEARNING_BIAS = 1.0
LOCAL_WEIGHT = 1.0
LOCAL_BIAS = 1.0
GLOBAL_WEIGHT = 1.4
GLOBAL_BIAS = 1.3
MOST_COLOUR = 4.0
SMOOTHNESS = 22.0
PLATE = 1
REST_FROM = 0.25
REST_TO = 0.6
HOLD_FRAMES = 8
PRIOR_TRAVEL = 10
RARITY = 0.5
LEAST_COLOUR = 3.0
LEARNING_SLOPE = 1.5
PRIOR = 1.0
HOLD_ODDS = 3.0
HOLD_TRAVEL = 10.0
HOLD_FROM = 0.25
HOLD_TO = 0.55

LOCAL_CELL = 40
"""Working pixels."""
LOCAL_FADE = 0.5
GLOBAL_FADE = 0.95
"""The share of the colour counts that each frame keeps."""


class Foreground:
    def __init__(self, shape: tuple[int, int]) -> None:
        self._local = ColourGrid(*shape, int(LOCAL_CELL))
        self._global = ColourGrid(*shape, 100 * max(shape))
        self._plate = Plate(*shape)

    def cut(self, observation: Observation, carried, proven) -> tuple[Mask, Field]:
        """The foreground, and each pixel's probability of lying in it."""
        lab, motion = observation.step.image.lab, observation.motion.log_odds.copy()
        if observation.before is not None:
            self._plate.follow(observation.before.background)
        for key, mover in proven.items():
            rest = np.clip((HOLD_TO - mover.last.activity) / (HOLD_TO - HOLD_FROM), 0, 1)
            rest = min(rest, np.clip((REST_TO - mover.last.speed) / (REST_TO - REST_FROM), 0, 1)) * (mover.travel > HOLD_TRAVEL and mover.active_frames >= HOLD_FRAMES)
            if mover.travel > PRIOR_TRAVEL:
                inside = cv2.blur((carried == key).astype(np.float32), (3, 3))
                motion += float(rest) * inside * np.maximum(HOLD_ODDS - motion, 0) + PRIOR * inside
        if PLATE:
            motion = self._plate.weigh(lab, motion)
        observation.motion.log_odds[:] = motion
        belief = _sigmoid(LEARNING_SLOPE * (motion + LEARNING_BIAS))
        odds = np.asarray(MOTION_WEIGHT * np.maximum(motion, LEAST_MOTION), np.float32)
        for grid, fade, weight, bias in (
            (self._local, LOCAL_FADE, LOCAL_WEIGHT, LOCAL_BIAS),
            (self._global, GLOBAL_FADE, GLOBAL_WEIGHT, GLOBAL_BIAS - RARITY * float(np.log(belief.mean() / 0.1))),
        ):
            grid.fade(fade)
            grid.learn(lab, belief, 1 - belief)
            odds += weight * np.clip(grid.log_odds(lab, 0.05, 0.5) + bias, -LEAST_COLOUR, MOST_COLOUR)
        return graph_cut(odds, lab, SMOOTHNESS), _sigmoid(odds)

    def learn(self, observation, covered):
        self._plate.learn(observation.step.image.lab, covered)


def _sigmoid(log_odds: Field) -> Field:
    return np.asarray(1 / (1 + np.exp(-log_odds)), np.float32)
