"""What a proposer is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from vseg._core.labelling import region_means
from vseg.arrays import Field, Labels, Mask
from vseg.engine.moment import Moment
from vseg.engine.spots import Spot
from vseg.io.detections import Detections
from vseg.motion import Observation
from vseg.tracking.proposal import Proposal
from vseg.tracking.track import Stirring
from vseg.tracking.tracker import PredictedTracks


@dataclass(frozen=True, slots=True, eq=False)
class FrameContext:
    """All that is known of a frame before its objects are, at the working size."""

    observation: Observation
    moment: Moment
    foreground: Mask
    belief: Field
    """The probability that each pixel is foreground."""
    evidence: Field
    """Its log-odds by flow and the plate. Colour only repeats what these have taught it."""
    has_plate: bool
    """The camera stands, so that outlines are sharp enough to show heads."""
    spots: list[Spot]
    detections: Detections | None
    """In pixels of the input. None if no detector has seen the frame."""

    def stirring(self, labels: Labels) -> dict[int, Stirring]:
        """The evidence of motion on each label."""
        observation = self.observation
        odds, before, after = observation.motion, observation.before, observation.after
        if before is not None and (after is None or not before.repeats):
            speed = before.back.speed
        else:
            speed = 0 * odds.stirring if after is None else after.onward.speed
        fields = speed, odds.stirring, odds.travel, self.evidence
        means = [region_means(labels, field) for field in fields]
        return {label: Stirring(*(each[label][0] for each in means)) for label in means[0]}


Proposer: TypeAlias = Callable[[FrameContext, PredictedTracks, Sequence[Proposal]], list[Proposal]]
"""Its last argument holds what the proposers before it have offered, which it leaves to them."""
