"""Movers too small for flow, which the plate of a fixed camera shows as spots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vseg.proposals.context import FrameContext
from vseg.tracking.proposal import Kind, Proposal
from vseg.tracking.tracker import PredictedTracks
from vseg.windows import gap, window


@dataclass(frozen=True, slots=True, kw_only=True)
class SpeckOptions:
    falling_share: float = 0.7
    least_falling: int = 6
    """If this share of the specks fall, and so many more, they are weather and not objects."""


@dataclass(frozen=True, slots=True)
class SpeckProposer:
    options: SpeckOptions
    least_area: float
    """Of foreground in a spot, with which it is left to be a blob."""

    def __call__(
        self, context: FrameContext, predicted: PredictedTracks, earlier: Sequence[Proposal]
    ) -> list[Proposal]:
        moment, proposals = context.moment, []
        for spot in () if self._most_fall(predicted) else context.spots:
            is_blob = np.count_nonzero(context.foreground[window(spot.box, 1)]) >= self.least_area
            if not is_blob and all(gap(spot.box, each.box) for each in earlier):
                mask = np.ones_like(context.foreground[window(spot.box)])
                proposals.append(Proposal.of(moment, spot.box, mask, kind=Kind.SPECK))
        return proposals

    def _most_fall(self, predicted: PredictedTracks) -> bool:
        specks = (each for each in predicted.tracks if each.kind is Kind.SPECK)
        ways = [each.way for each in specks if abs(each.way) > each.extent.radius]
        falling = sum(way.imag > abs(way.real) / 2 for way in ways)
        return falling > self.options.falling_share * len(ways) + self.options.least_falling
