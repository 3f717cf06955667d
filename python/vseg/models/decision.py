"""From the log-odds of the thesis's models to labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from vseg.arrays import Field
from vseg.engine import label_objects
from vseg.engine.fields import expected_overlap
from vseg.models.checks import check_number
from vseg.models.features import MEDIAN_SIDE
from vseg.models.interface import Estimate, Moment


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """By default the MAP rule: each pixel takes its likeliest label."""

    median: bool = False
    """Median-filter the masks."""
    smoothness: float = 0.0
    """The price, in log-odds, of one pixel of outline. Above 0 the masks come from a graph cut."""

    def __post_init__(self) -> None:
        check_number("smoothness", self.smoothness, 0, 100)

    def decide(self, log_odds: Mapping[int, Field], moment: Moment) -> Estimate:
        if self.median:  # The sign of the median is the median of the signs.
            log_odds = {
                label: np.asarray(cv2.medianBlur(field, MEDIAN_SIDE), np.float32)
                for label, field in log_odds.items()
            }
        labels = label_objects(log_odds, moment.small.lab, self.smoothness)
        confidence = {
            label: expected_overlap(field, labels == label) for label, field in log_odds.items()
        }
        return Estimate(labels, confidence)
