"""From the log-odds of the thesis's models to labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from vseg._core.engine import expected_overlap
from vseg.arrays import Field, Labels
from vseg.engine import label_objects
from vseg.frames import Preset
from vseg.models.checks import check_number
from vseg.models.features import MEDIAN_SIDE
from vseg.models.interface import Estimate, Follower, Moment, Neighbour
from vseg.pipeline.config import Config
from vseg.pipeline.keyed import AppearanceStrategy, KeyFrameFollower


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """The thesis's MAP rule, on its model alone: each pixel takes its likeliest label."""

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


@dataclass(slots=True, eq=False)
class PlainFollower:
    appearance: AppearanceStrategy
    decision: Decision
    labels: Labels

    def advance(self, moment: Moment, before: Neighbour) -> Estimate:
        estimate = self.decision.decide(self.appearance(moment, self.labels), moment)
        self.labels = estimate.labels
        return estimate


def follower(
    appearance: AppearanceStrategy,
    decision: Decision | None,
    moment: Moment,
    labels: Labels,
    preset: Preset,
    config: Config | None,
) -> Follower:
    """Without a `decision` the model is the engine's sense of looks, beside its other cues."""
    if decision is None:
        return KeyFrameFollower(moment, labels, preset, config or Config(), appearance)
    return PlainFollower(appearance, decision, labels)
