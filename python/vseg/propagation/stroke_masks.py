"""From a few strokes to a mask, by colour, texture and motion."""

import cv2
import numpy as np

from vseg.arrays import Field, Labels, Mask
from vseg.engine import barrier_distance, graph_cut, measure_regions
from vseg.engine.fields import grow, sigmoid
from vseg.engine.moment import Moment
from vseg.engine.outline.appearance import Consensus
from vseg.engine.outline.motion import Motion
from vseg.engine.outline.options import APPEARANCE
from vseg.engine.view import View
from vseg.engine.window import Window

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
        window = Window.spanning(low - margin, low + size + margin, moment.image, SAMPLES)
        view = View(moment, window, np.zeros(2))
        own = _touched(view, strokes == label)
        other = _touched(view, background | ((strokes > 0) & (strokes != label))) & ~own
        rim = grow(~np.pad(np.ones_like(own)[1:-1, 1:-1], 1), RIM) & ~grow(own, 2 * RIM)
        barriers = _log_barrier(view, other | rim) - _log_barrier(view, own)
        prior = STROKE_BIAS + BARRIER_WEIGHT * barriers.clip(-STRONGEST_BARRIER, STRONGEST_BARRIER)
        prior += STROKE_WEIGHT * (1 - 2 * _nearness(other | rim, own))
        prior[other], prior[own] = -CERTAIN, CERTAIN
        mask = _refine(view, prior)
        parts = cv2.connectedComponents(mask.view(np.uint8))[1]
        labels[view.window.slices][view.enlarge(mask & np.isin(parts, parts[own]))] = label
    return np.where(strokes > 0, strokes, labels * ~background)


def _touched(view: View, strokes: Mask) -> Mask:
    """The samples that a stroke crosses, however thin it is."""
    inside = strokes[view.window.slices].astype(np.float32)
    return np.asarray(cv2.resize(inside, view.window.shape[::-1], interpolation=cv2.INTER_AREA) > 0)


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
    colour, texture, motion = (
        Consensus(APPEARANCE.colour_bins),
        Consensus(APPEARANCE.texture_bins),
        Motion(),
    )
    belief = sigmoid(prior)
    for _ in range(ROUNDS):
        cues = motion.cues(view, belief, 1 - belief)
        log_odds = (
            prior
            + COLOUR_WEIGHT * colour.log_odds(view.colour, belief)
            + TEXTURE_WEIGHT * texture.log_odds(view.texture, belief)
            + MOTION_WEIGHT * (cues.log_odds + cues.gain)
        )
        belief = sigmoid(log_odds)
    return graph_cut(log_odds, view.lab, SMOOTHNESS)
