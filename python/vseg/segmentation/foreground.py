"""Cutting out all that moves or has moved in one shot, without telling objects apart."""

import math

import cv2
import numpy as np

from vseg.arrays import Field, Mask, Pixels
from vseg.engine import ColourGrid, graph_cut, sigmoid
from vseg.motion import Observation, Plate

# Weights and bounds in log-odds, tuned on the DAVIS clips, whole, cropped and composed.
MOTION_WEIGHT = 0.8
LEAST_MOTION = -3.0
"""A part that is still for now can be won back by its colour."""
LOCAL_WEIGHT = 1.0
LOCAL_BIAS = 1.0
GLOBAL_WEIGHT = 1.4
GLOBAL_BIAS = 1.3
LEAST_COLOUR = -3.0
MOST_COLOUR = 4.0
SMOOTHNESS = 22.0
IGNORED_ODDS = -100.0

LEARNING_BIAS = 1.0
LEARNING_SLOPE = 1.5
"""These turn motion's log-odds into the weights with which colours are learned."""
USUAL_SHARE = 0.1
RARITY_WEIGHT = 0.5
"""Where objects fill less of the frame than the usual share, fewer pixels vouch for a colour."""
COLOUR_PRIORS = (0.05, 0.5)
"""Pixels of object and of background that every colour starts with."""
LOCAL_CELL = 40
"""Working pixels."""
LOCAL_FADE = 0.5
GLOBAL_FADE = 0.95
"""The share of the colour counts that each frame keeps."""

OBJECT_COLOUR = -0.5
"""Log-odds. Under an object, a plate of such a colour shows the object itself before it moved."""
AUDIT_PERIOD = 4
"""Frames between searches for those."""


class Foreground:
    """For each frame: `cut`, then `learn`."""

    def __init__(self, ignored: Mask) -> None:
        height, width = ignored.shape
        self._ignored = np.nonzero(ignored)
        self._local = ColourGrid(height, width, LOCAL_CELL)
        self._global = ColourGrid(height, width, 100 * max(height, width))
        self._plate = Plate(height, width)
        self._frames = 0

    def cut(self, observation: Observation, motion: Field) -> tuple[Mask, Field]:
        """From motion's log-odds, the foreground and each pixel's probability of lying in it."""
        lab = observation.step.image.lab
        if observation.before is not None:
            self._plate.follow(observation.before.background)
        motion = self._plate.weigh(lab, motion)
        odds = self._colour_odds(lab, motion)
        odds += MOTION_WEIGHT * np.maximum(motion, LEAST_MOTION)
        odds[self._ignored] = IGNORED_ODDS
        return graph_cut(odds, lab, SMOOTHNESS, quick=True), sigmoid(odds)

    def learn(self, observation: Observation, covered: Mask) -> None:
        """Take in the background that shows around `covered`."""
        self._plate.learn(observation.step.image.lab, covered)
        self._frames += 1
        if self._frames % AUDIT_PERIOD == 0 and not self._plate.blank and covered.any():
            likeness = self._global.log_odds(self._plate.picture(), *COLOUR_PRIORS)
            self._plate.forget(covered & (likeness > OBJECT_COLOUR))

    def _colour_odds(self, lab: Pixels, motion: Field) -> Field:
        inside = sigmoid(np.float32(LEARNING_SLOPE) * (motion + np.float32(LEARNING_BIAS)))
        outside = np.float32(1) - inside
        rarity = RARITY_WEIGHT * math.log(USUAL_SHARE / cv2.mean(inside)[0])
        odds = np.zeros_like(motion)
        for grid, fade, weight, bias in (
            (self._local, LOCAL_FADE, LOCAL_WEIGHT, LOCAL_BIAS),
            (self._global, GLOBAL_FADE, GLOBAL_WEIGHT, GLOBAL_BIAS + rarity),
        ):
            grid.fade(fade)
            grid.learn(lab, inside, outside)
            likelihood = grid.log_odds(lab, *COLOUR_PRIORS) + bias
            odds += weight * likelihood.clip(LEAST_COLOUR, MOST_COLOUR)
        return odds
