"""From a few strokes to a mask, by colour, texture and motion."""

import cv2
import numpy as np

from vseg._core.engine import View, colour_odds
from vseg._core.labelling import connected_components
from vseg.arrays import Field, Labels, Mask
from vseg.engine import barrier_distance, graph_cut, measure_regions
from vseg.engine.fields import grow, sigmoid
from vseg.engine.moment import Moment
from vseg.windows import window

SAMPLES = 60_000  # More than when following: every later mask depends on this one.
STROKE_MARGIN = 0.8  # Of the strokes' span: how far from them an object may reach.
LEAST_STROKE_MARGIN = 0.04  # Of the frame's longer side, so that a dot gives more than a speck.
RIM = 3  # Samples at the window's edge that count as background.

ROUNDS = 4  # The mask hardly changes after these.
CERTAIN = 100.0  # Log-odds of what the user has settled.
BARRIER_NOISE = 5  # Lab units.
# Log-odds, tuned on three frames of each DAVIS clip.
BARRIER_WEIGHT, STROKE_WEIGHT = 0.8, 1.5
COLOUR_WEIGHT, TEXTURE_WEIGHT, MOTION_WEIGHT = 0.55, 0.45, 1.0
STROKE_BIAS = -1.0
SMOOTHNESS = 4.0
STRONGEST_BARRIER = 2  # Log of the ratio of two barriers.


def grow_strokes(moment: Moment, strokes: Labels, background: Mask) -> Labels:
    """The object under the strokes of each id."""
    labels = np.zeros_like(strokes)
    for label, region in sorted(measure_regions(strokes).items(), key=lambda item: -item[1].area):
        low, size = np.array(region.box[:2], float), np.array(region.box[2:], float)
        margin = max(STROKE_MARGIN * size.max(), LEAST_STROKE_MARGIN * max(strokes.shape))
        view = View(moment, low - margin, low + size + margin, SAMPLES)
        own = view.cover(strokes == label) > 0
        other = (view.cover(background | ((strokes > 0) & (strokes != label))) > 0) & ~own
        rim = grow(~np.pad(np.ones_like(own)[1:-1, 1:-1], 1), RIM) & ~grow(own, 2 * RIM)
        barriers = _log_barrier(view, other | rim) - _log_barrier(view, own)
        prior = STROKE_BIAS + BARRIER_WEIGHT * barriers.clip(-STRONGEST_BARRIER, STRONGEST_BARRIER)
        prior += STROKE_WEIGHT * (1 - 2 * _nearness(other | rim, own))
        prior[other], prior[own] = -CERTAIN, CERTAIN
        mask = _refine(view, prior)
        parts = connected_components(mask)
        labels[window(view.box)][view.enlarge(mask & np.isin(parts, parts[own]), moment)] = label
    return np.where(strokes > 0, strokes, labels * ~background)


def _log_barrier(view: View, seeds: Mask) -> Field:
    return np.log(barrier_distance(view.lab, seeds) + BARRIER_NOISE)


def _nearness(near: Mask, far: Mask) -> Field:
    """1 on `near`, falling with distance to 0 on `far`."""
    to_near, to_far = (
        np.minimum(cv2.distanceTransform((~each).view(np.uint8), cv2.DIST_L2, 3), each.size)
        for each in (near, far)
    )
    return np.asarray(to_far / (to_near + to_far + 1e-6), np.float32)


def _refine(view: View, prior: Field) -> Mask:
    """Learn colour, texture and motion from the belief so far, and believe anew."""
    belief = sigmoid(prior)
    for _ in range(ROUNDS):
        log_odds = (
            prior
            + COLOUR_WEIGHT * colour_odds(view.lab, belief, 1 - belief)
            + TEXTURE_WEIGHT * view.texture_odds(belief, 1 - belief)
            + MOTION_WEIGHT * view.motion_odds(belief, 1 - belief)
        )
        belief = sigmoid(log_odds)
    return graph_cut(log_odds, view.lab, SMOOTHNESS)
