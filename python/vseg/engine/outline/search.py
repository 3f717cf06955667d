"""Finding an object again after it was hidden or out of the frame."""

import cv2
import numpy as np

from vseg._core.features import JointHistogram
from vseg.arrays import Field
from vseg.engine.extent import Extent
from vseg.engine.outline.options import APPEARANCE, SEARCH
from vseg.engine.view import Picture
from vseg.engine.window import Point

PRIOR = 0.4  # Samples; few fall on a small object.
LEAST_SCORE = 0.05  # Mean positive log-odds in a square of the object's area; less is chance.


class Search:
    """Learns against the whole frame, so that nothing seen beside the object passes for it."""

    def __init__(self, samples: int) -> None:
        self._histogram = JointHistogram(APPEARANCE.texture_bins, samples)
        self._usual_score: float | None = None

    def learn(self, whole: Picture, inside: Field, extent: Extent) -> None:
        bins = whole.texture_bins
        if self._usual_score is None:
            self._histogram.learn(bins, inside, 1 - inside)
            self._usual_score = _at(self._scores(whole, extent), whole, extent)
        else:
            self._usual_score = (
                self._usual_score + _at(self._scores(whole, extent), whole, extent)
            ) / 2
            self._histogram.learn(bins, inside, 1 - inside, APPEARANCE.recent_keep)

    def offset(self, whole: Picture, extent: Extent, others: list[Extent]) -> Point | None:
        """How far from `extent` the object is, if it clearly shows where no other is."""
        scores = self._scores(whole, extent)
        x, y = whole.window.coordinates(extent.last_seen, extent.radius)
        reach = min(1.5 + SEARCH.reach_growth * extent.frames_lost, SEARCH.farthest)
        possible = x * x + y * y < reach**2
        for other in others:
            possible &= ~whole.window.between(other.low, other.high)
        _, best, _, place = cv2.minMaxLoc(scores * possible)
        usual, here = self._usual_score or 0, _at(scores, whole, extent)
        if best < max(LEAST_SCORE, SEARCH.convincing * usual, SEARCH.better * here):
            return None
        return np.asarray(whole.window.step * np.add(place, 0.5) - extent.centre)

    def _scores(self, whole: Picture, extent: Extent) -> Field:
        """How well a square of the object's area fits at each sample."""
        odds = self._histogram.log_odds(whole.texture_bins, PRIOR, APPEARANCE.strongest)
        box = np.clip(extent.radius / whole.window.step, 1, odds.shape[::-1])
        means = cv2.blur(odds.clip(min=0), box.astype(int).tolist(), borderType=cv2.BORDER_CONSTANT)
        return np.asarray(means, np.float32)


def _at(scores: Field, whole: Picture, extent: Extent) -> float:
    column, row = (extent.centre // whole.window.step).astype(int)
    height, width = scores.shape
    return float(scores[row, column]) if 0 <= row < height and 0 <= column < width else 0.0
