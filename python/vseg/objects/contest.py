"""Sharing out one blob among the movers that touch in it."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from vseg.arrays import Field, Labels
from vseg.objects.mover import Mover
from vseg.objects.sighting import View
from vseg.windows import Box, window

# Weights of log-likelihoods.
PLACE_WEIGHT = 1.0
COLOUR_WEIGHT = 1.0
VELOCITY_WEIGHT = 0.8
GROWTH_WEIGHT = 2.0

FREE_GROWTH = 1.3
"""A mover that has grown more than this since it met the others is taking their pixels."""
PLACE_BLUR = 7
"""Pixels: how far off the carried labels may be."""
STRAY_CHANCE = 0.02
"""Of a pixel far from a mover's carried pixels."""
HIDDEN_CHANCE = 0.06
"""Of a pixel where a hidden part of it should be."""
RARE_COLOUR = 0.002
"""The share of any colour that a palette lacks."""
VELOCITY_SPREAD = 1.0
"""Pixels a frame, within one mover."""
VOTE_BLUR = 5
"""Pixels over which neighbours decide together."""


def share_out(box: Box, rivals: Mapping[int, Mover], carried: Labels, view: View) -> Labels:
    """For each pixel of `box`, the key of the rival that fits its place, colour and motion best."""
    around = window(box)
    bins, previous = view.bins[around], carried[around]
    velocity_x, velocity_y = _velocities(box, view)
    winners = np.zeros(previous.shape, np.int32)
    best = np.full(previous.shape, -np.inf, np.float32)
    for key, mover in rivals.items():
        place = _blurred((previous == key).astype(np.float32), PLACE_BLUR) + STRAY_CHANCE
        left, top, width, height = mover.expected_box
        place[window((left - box[0], top - box[1], width, height))] += HIDDEN_CHANCE
        dx, dy = (mover.velocity / VELOCITY_SPREAD).tolist()
        misfit = (velocity_x - dx) ** 2 + (velocity_y - dy) ** 2
        score = PLACE_WEIGHT * np.log(place) - VELOCITY_WEIGHT * np.log(1 + misfit)
        score += (COLOUR_WEIGHT * np.log(mover.palette + RARE_COLOUR)).take(bins)
        score -= GROWTH_WEIGHT * math.log(max(mover.growth / FREE_GROWTH, 1))
        score = _blurred(score, VOTE_BLUR)
        np.copyto(winners, key, where=score > best)
        np.maximum(best, score, out=best)
    return winners


def _velocities(box: Box, view: View) -> tuple[Field, Field]:
    left, top, width, height = box
    half = view.motion[1]
    rows, columns = np.arange(top, top + height) // 2, np.arange(left, left + width) // 2
    full = half.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
    return full[..., 0] / np.float32(VELOCITY_SPREAD), full[..., 1] / np.float32(VELOCITY_SPREAD)


def _blurred(values: Field, side: int) -> Field:
    return np.asarray(cv2.blur(values, (side, side)), np.float32)
