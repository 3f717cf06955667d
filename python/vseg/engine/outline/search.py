"""Finding an object again after it was hidden or out of the frame."""

import cv2
import numpy as np

from vseg._core.features import JointHistogram
from vseg.arrays import Field
from vseg.engine.extent import Extent
from vseg.engine.outline.appearance import STRONGEST, TEXTURE_BINS
from vseg.engine.view import Picture
from vseg.engine.window import Point

PRIOR = 0.4  # Samples; few fall on a small object.
KEEP = 0.9  # Of what was learned, at each lesson.
CONVINCING = 0.5  # The share of the object's usual score that a place needs...
BETTER = 1.5  # ...and how many times the score of the place where it is expected.
FIRST_REACH, REACH_GROWTH, FARTHEST = 1.5, 0.3, 5  # Radii from where it was last seen, per frame.
LEAST_SCORE = 0.05  # Mean positive log-odds in a square of the object's area; less is chance.


class Search:
    """Learns against the whole frame, so that nothing seen beside the object passes for it."""

    def __init__(self) -> None:
        self._histogram = JointHistogram(TEXTURE_BINS)
        self._usual_score: float | None = None

    def learn(self, whole: Picture, inside: Field, extent: Extent) -> None:
        bins = self._histogram.locate(whole.texture)
        if self._usual_score is None:
            self._histogram.learn(bins, inside, 1 - inside)
            self._usual_score = _at(self._scores(whole, extent), whole, extent)
        else:
            self._usual_score = (
                self._usual_score + _at(self._scores(whole, extent), whole, extent)
            ) / 2
            self._histogram.learn(bins, inside, 1 - inside, KEEP)

    def offset(self, whole: Picture, extent: Extent, others: list[Extent]) -> Point | None:
        """How far from `extent` the object is, if it clearly shows where no other is."""
        scores = self._scores(whole, extent)
        x, y = whole.window.coordinates(extent.last_seen, extent.radius)
        reach = min(FIRST_REACH + REACH_GROWTH * extent.frames_lost, FARTHEST)
        possible = x * x + y * y < reach**2
        for other in others:
            possible &= ~whole.window.between(other.low, other.high)
        _, best, _, place = cv2.minMaxLoc(scores * possible)
        usual, here = self._usual_score or 0, _at(scores, whole, extent)
        if best < max(LEAST_SCORE, CONVINCING * usual, BETTER * here):
            return None
        return np.asarray(whole.window.step * np.add(place, 0.5) - extent.centre)

    def _scores(self, whole: Picture, extent: Extent) -> Field:
        """How well a square of the object's area fits at each sample."""
        odds = self._histogram.log_odds(self._histogram.locate(whole.texture), PRIOR, STRONGEST)
        box = np.clip(extent.radius / whole.window.step, 1, odds.shape[::-1])
        means = cv2.blur(odds.clip(min=0), box.astype(int).tolist(), borderType=cv2.BORDER_CONSTANT)
        return np.asarray(means, np.float32)


def _at(scores: Field, whole: Picture, extent: Extent) -> float:
    column, row = (extent.centre // whole.window.step).astype(int)
    height, width = scores.shape
    return float(scores[row, column]) if 0 <= row < height and 0 <= column < width else 0.0
