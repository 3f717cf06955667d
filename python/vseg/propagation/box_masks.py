"""From tight boxes to masks, by colour, texture and motion."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from vseg._core.engine import View, colour_odds
from vseg.arrays import Field, Labels, Mask
from vseg.engine import barrier_distance, graph_cut
from vseg.engine.fields import sigmoid
from vseg.engine.moment import Moment
from vseg.windows import Box, gap, offsets, window

SAMPLES = 60_000  # More than when following: every later mask depends on this one.
MARGIN = 0.3  # Of the box's mean side: the background to learn from.
ROUNDS = 5  # The mask hardly changes after these.
CERTAIN = 30.0  # Log-odds of what the user has settled.

BARRIER_NOISE = 5  # Lab units.
TYPICAL_BARRIER = 40  # Lab units: a lower barrier to the outside suggests background.
TYPICAL_OFFSET = 0.7  # Squared distance from a box's centre, in half sides, that says nothing.
# Log-odds, tuned on single frames of DAVIS 2016 and 2017.
BIAS, BARRIER_WEIGHT, CENTRE_WEIGHT = -0.2, 0.8, 1.3
COLOUR_WEIGHT, TEXTURE_WEIGHT, MOTION_WEIGHT = 0.7, 0.45, 0.85
SMOOTHNESS = 14.0

# A mask that falls short of its box is sought again, more leniently each time.
ATTEMPTS = 5
LEAST_SPAN, LEAST_FILL = 0.5, 0.15  # Of the box's area.
LENIENCE = 0.4  # Log-odds for each attempt.
OVERHANG = 0.05  # Of the box's mean side, for each attempt: how far its object may stick out.


def fill_boxes(moment: Moment, boxes: Mapping[int, Box]) -> Labels:
    """The object in each box. Where boxes overlap, their objects contest the pixels."""
    by_size = sorted(boxes, key=lambda id: -boxes[id][2] * boxes[id][3])
    objects = {id: _Boxed(moment, boxes[id], list(boxes.values())) for id in by_size}
    unsettled = list(objects.values())
    for attempt in range(ATTEMPTS):
        for each in unsettled:
            each.begin(attempt)
        for _ in range(ROUNDS):
            rivalries = [each.rivalry(objects.values()) for each in unsettled]
            for each, rivalry in zip(unsettled, rivalries, strict=True):
                each.reconsider(rivalry)
        for each in objects.values():
            each.cut(each.rivalry(objects.values()))
        if not (unsettled := [each for each in objects.values() if not each.fills_box()]):
            break
    labels = np.zeros(moment.image.shape[:2], np.int32)
    for id, each in objects.items():
        each.paint(labels, id)
    return labels


def span(mask: Mask) -> int:
    """The rows that a mask crosses times its columns. An object spans all of a tight box."""
    return int(np.count_nonzero(mask.any(axis=0)) * np.count_nonzero(mask.any(axis=1)))


class _Boxed:
    """The odds of one box's object against the background, in a window around the box."""

    def __init__(self, moment: Moment, box: Box, all_boxes: Sequence[Box]) -> None:
        self._box, self._all_boxes, self._moment = box, all_boxes, moment
        low, size = np.array(box[:2], float), np.array(box[2:], float)
        margin = MARGIN * size.mean()
        self._view = View(moment, low - margin, low + size + margin, SAMPLES)
        self._inside = self._mask = self._sampled(self._covered([box]))
        x, y = offsets(self._view.box, self._inside.shape, box)
        self._centrality = TYPICAL_OFFSET - x * x - y * y

    def begin(self, attempt: int) -> None:
        outside = ~self._sampled(self._covered(self._all_boxes, attempt * OVERHANG))
        barrier = np.log(barrier_distance(self._view.lab, outside) + BARRIER_NOISE)
        self._prior = BIAS + attempt * LENIENCE + CENTRE_WEIGHT * self._centrality
        self._prior += BARRIER_WEIGHT * (barrier - math.log(TYPICAL_BARRIER))
        self._believe(self._prior)

    def rivalry(self, objects: Iterable["_Boxed"]) -> Field:
        """The summed odds of the other objects."""
        odds: Field = np.zeros_like(self._prior)
        for other in objects:
            if other is not self and not gap(self._view.box, other._view.box):
                odds += self._view.take(np.exp(other._log_odds), other._view)
        return odds

    def reconsider(self, rivalry: Field) -> None:
        """Learn colour, texture and motion from the belief so far, and believe anew."""
        view, belief = self._view, sigmoid(self._log_odds - np.log1p(rivalry))
        background = (1 - belief) / (1 + rivalry)
        self._believe(
            self._prior
            + COLOUR_WEIGHT * colour_odds(view.lab, belief, background)
            + TEXTURE_WEIGHT * view.texture_odds(belief, background)
            + MOTION_WEIGHT * view.motion_odds(belief, background)
        )

    def cut(self, rivalry: Field) -> None:
        log_odds = self._log_odds - np.log1p(rivalry)
        self._mask = graph_cut(log_odds, self._view.lab, SMOOTHNESS) & self._inside

    def fills_box(self) -> bool:
        area = span(self._inside)
        return span(self._mask) >= LEAST_SPAN * area and int(self._mask.sum()) >= LEAST_FILL * area

    def paint(self, labels: Labels, id: int) -> None:
        # If nothing stands out, the user still wants what is there.
        mask = self._view.enlarge(self._mask if self._mask.any() else self._inside, self._moment)
        area = window(self._view.box)
        labels[area][mask & self._covered([self._box])[area]] = id

    def _believe(self, log_odds: Field) -> None:
        self._log_odds = np.where(self._inside, log_odds.clip(max=CERTAIN), np.float32(-CERTAIN))

    def _sampled(self, mask: Mask) -> Mask:
        """It stays non-empty however thin it is."""
        shares = self._view.cover(mask)
        return np.asarray(shares > shares.max() / 2)

    def _covered(self, boxes: Iterable[Box], overhang: float = 0) -> Mask:
        mask = np.zeros(self._moment.image.shape[:2], bool)
        for box in boxes:
            mask[window(box, round(overhang * (box[2] + box[3]) / 2))] = True
        return mask
