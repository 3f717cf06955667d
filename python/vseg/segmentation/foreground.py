"""Cutting out all that moves or has moved in one shot, without telling objects apart."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vseg._core.motion import PlateOptions
from vseg.arrays import Field, Mask, Pixels
from vseg.engine import ColourGrid, graph_cut, sigmoid
from vseg.motion import Observation, Plate


@dataclass(frozen=True, slots=True, kw_only=True)
class ForegroundOptions:
    """Weights and bounds in log-odds."""

    motion_weight: float = 0.8
    least_odds: float = -3.0
    """Of each term: a part that is still for now can be won back by its colour."""
    most_colour: float = 4.0
    local_weight: float = 1.0
    local_cell: int = 40
    """Working pixels."""
    global_weight: float = 1.4
    global_fade: float = 0.95
    """The share of the colour counts that each frame keeps. The local ones keep half."""
    rarity_weight: float = 0.5
    """Where objects fill little of the frame, fewer pixels vouch for a colour."""
    camouflage_odds: float = 4.0
    """In grey footage, colour gives what plainly moves this much on average, whatever its shade."""
    plate_discount: float = 0.7
    """The share of colour's odds against a pixel that is waived where the plate is known: all of
    it in grey footage, and half otherwise."""
    smoothness: float = 22.0
    audit_odds: float = -0.5
    """Under an object, a plate of so likely a colour shows the object itself before it moved."""
    learning_period: int = 20
    """In grey footage the mask misses much, so what may be moving enters the plate only once in
    this many frames."""


OPTIONS, PLATE = ForegroundOptions(), PlateOptions()
COLOUR_PRIORS = (0.05, 0.5)
"""Pixels of object and of background that every colour starts with."""


class Foreground:
    """For each frame: `cut`, then `learn`."""

    def __init__(self, ignored: Mask) -> None:
        height, width = ignored.shape
        self._ignored = ignored
        self._local = ColourGrid(height, width, OPTIONS.local_cell)
        self._global = ColourGrid(height, width, 100 * max(height, width))
        self.plate = Plate(height, width, PLATE)
        self._frames, self._camera_speed = 0, 1.0

    def cut(self, observation: Observation, motion: Field) -> tuple[Mask, Field]:
        """From the log-odds of motion and memory, the foreground and its probability."""
        lab = observation.step.image.lab
        if observation.before is not None:
            if observation.before.back.advancing:
                # Scenery that was once taken for an object would rest, and stay one for ever.
                motion = observation.motion.log_odds
            self.plate.follow(observation.before.background, lab)
            speed = observation.before.background.speed
            self._camera_speed += (speed - self._camera_speed) / 30
        # Over water or smoke the plate is in doubt until the camera has long been still.
        calm = 1 - observation.motion.dynamic * min(max(10 * self._camera_speed - 0.5, 0), 1)
        if not self.plate.blank:
            revised = self.plate.weigh(lab, motion)
            motion = revised if calm == 1 else motion + np.float32(calm) * (revised - motion)
        excluded = self._ignored | observation.bars
        motion = np.where(excluded, np.float32(-100), motion)

        odds, smoothness = self._colour_odds(lab, motion), OPTIONS.smoothness
        if not self.plate.blank:
            # The plate tells pixels apart that colour cannot, and needs less smoothing.
            grey = _greyness(lab)
            discount = calm * OPTIONS.plate_discount * (1 + grey) / 2
            waived = np.float32(discount) * self.plate.trust()
            if grey and (plain := motion > 1).any():
                shortfall = OPTIONS.camouflage_odds - cv2.mean(odds, plain.view(np.uint8))[0]
                odds += np.float32(calm * grey * max(shortfall, 0)) * (motion > -1)
            odds -= waived * np.minimum(odds, 0)
            smoothness *= 1 - 0.7 * cv2.mean(waived)[0]
        odds += OPTIONS.motion_weight * np.maximum(motion, OPTIONS.least_odds)
        odds[excluded] = -100
        return graph_cut(odds, lab, smoothness, quick=True), sigmoid(odds)

    def learn(self, observation: Observation, covered: Mask) -> None:
        """Take in the background that shows around `covered`."""
        self._frames += 1
        lab, hidden = observation.step.image.lab, covered
        if self._frames % OPTIONS.learning_period and _greyness(lab) > 0.5:
            hidden = covered | (observation.motion.log_odds > -1)
        self.plate.learn(lab, hidden)
        if self._frames % 2 == 0 and not self.plate.blank and covered.any():
            odds = self._global.log_odds(self.plate.picture(), *COLOUR_PRIORS)
            self.plate.forget(covered & (odds > OPTIONS.audit_odds))

    def _colour_odds(self, lab: Pixels, motion: Field) -> Field:
        inside = sigmoid(np.float32(1.5) * (motion + np.float32(1)))
        outside = np.float32(1) - inside
        rarity = -OPTIONS.rarity_weight * math.log(cv2.mean(inside)[0] + 1e-6)
        odds = np.zeros_like(motion)
        for grid, fade, weight, bias in (
            (self._local, 0.5, OPTIONS.local_weight, 1.0),
            (self._global, OPTIONS.global_fade, OPTIONS.global_weight, 0.15 + rarity),
        ):
            grid.fade(fade)
            grid.learn(lab, inside, outside)
            likelihood = grid.log_odds(lab, *COLOUR_PRIORS) + bias
            odds += weight * likelihood.clip(OPTIONS.least_odds, OPTIONS.most_colour)
        return odds


def _greyness(lab: Pixels) -> float:
    """From 1 for a frame without colour, as at night or in fog, to 0 for a colourful one."""
    means, deviations = cv2.meanStdDev(lab[::8, ::8])
    chroma = math.hypot(*(means[1:, 0] - 128), *deviations[1:, 0])
    return min(max(2 - chroma / 4, 0), 1)
