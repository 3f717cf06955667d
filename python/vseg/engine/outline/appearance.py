"""What an object looks like: in the key frame, over the clip, and lately."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vseg._core.features import JointHistogram
from vseg.arrays import Field, Mask
from vseg.engine.fields import blur
from vseg.engine.outline.options import APPEARANCE, OUTLINE
from vseg.engine.view import Picture

PRIOR = 1.0  # Samples on both sides of each bin, so that an unseen look says nothing.


@dataclass(frozen=True, slots=True, eq=False)
class Looks:
    log_odds: Field
    familiarity: Field
    """The log-odds of the two models that are slow to be misled."""
    by_key: Field
    """Those of the key frame alone."""


class Appearance:
    def __init__(
        self, picture: Picture, position: list[Field], mask: Mask, whole: Picture, samples: int
    ) -> None:
        """`whole` is the entire key frame, so that look-alikes far off are known as background."""
        place = (APPEARANCE.place_bin,) * 2
        self._key = JointHistogram(APPEARANCE.texture_bins, samples)
        self._lasting = JointHistogram(APPEARANCE.colour_bins + place, samples)
        self._recent = JointHistogram(APPEARANCE.texture_bins + place, samples)
        self._locate(picture, position)
        inside = mask.astype(np.float32)
        self._key.learn(picture.texture_bins, inside, 1 - inside)
        self._lasting.learn(self._lasting_bins, inside, 1 - inside)
        self._recent.learn(self._recent_bins, inside, 1 - inside)
        corner = picture.window.corner
        beyond = (~whole.window.between(corner, corner + picture.window.size)).astype(np.float32)
        self._key.learn(whole.texture_bins, np.zeros_like(beyond), beyond)

    def judge(self, picture: Picture, position: list[Field]) -> Looks:
        self._locate(picture, position)
        key = self._by_key(picture)
        lasting = self._lasting.log_odds(self._lasting_bins, PRIOR, APPEARANCE.strongest)
        recent = blur(self._recent.log_odds(self._recent_bins, PRIOR, APPEARANCE.strongest), 3)
        weighted = (
            APPEARANCE.key_weight * key
            + APPEARANCE.lasting_weight * lasting
            + APPEARANCE.recent_weight * recent
        )
        return Looks(weighted, key + lasting, key)

    def judge_with(self, picture: Picture, strategy: Field) -> Looks:
        """With the log-odds of another model in place of those that are learned as frames go by."""
        key, given = (
            self._by_key(picture),
            strategy.clip(-APPEARANCE.strongest, APPEARANCE.strongest),
        )
        mixed = (2 * key + given) / 3
        return Looks(APPEARANCE.strategy_weight * mixed, 2 * mixed, key)

    def learn(self, mask: Mask, trust: float) -> None:
        """Learn from the picture that `judge` saw last."""
        inside = mask * np.float32(trust)
        outside = ~mask * np.float32(trust)
        self._recent.learn(self._recent_bins, inside, outside, APPEARANCE.recent_keep**trust)
        inside, outside = APPEARANCE.lasting_rate * inside, APPEARANCE.lasting_rate * outside
        self._lasting.learn(self._lasting_bins, inside, outside, APPEARANCE.lasting_keep**trust)

    def _by_key(self, picture: Picture) -> Field:
        return self._key.log_odds(picture.texture_bins, PRIOR, APPEARANCE.strongest)

    def _locate(self, picture: Picture, position: list[Field]) -> None:
        self._lasting_bins = self._lasting.locate([*picture.colour, *position])
        self._recent_bins = self._recent.locate([*picture.texture, *position])


class Consensus:
    """Lets samples that are alike within one frame vote on each other's labels."""

    def __init__(
        self, bin_widths: Sequence[float], prior: float = PRIOR, samples: int = OUTLINE.samples
    ) -> None:
        self._histogram, self._prior = JointHistogram(bin_widths, samples), prior

    def log_odds(
        self, features: list[Field], belief: Field, limit: float = APPEARANCE.strongest
    ) -> Field:
        bins = self._histogram.locate(features)
        self._histogram.learn(bins, belief, 1 - belief, keep=0)
        return self._histogram.log_odds(bins, self._prior, limit)
