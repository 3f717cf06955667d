"""The foreground's blobs, divided where their outline or their motion shows two objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vseg._core.labelling import connected_components, measure_regions
from vseg.arrays import Mask
from vseg.proposals.context import FrameContext
from vseg.proposals.figures import FigureOptions, upright_figures
from vseg.proposals.slipping import SlipOptions, slipping_parts
from vseg.tracking.proposal import Proposal
from vseg.tracking.tracker import PredictedTracks
from vseg.windows import Box, tightened, window


@dataclass(frozen=True, slots=True)
class BlobProposer:
    figures: FigureOptions
    slips: SlipOptions

    def __call__(
        self, context: FrameContext, predicted: PredictedTracks, earlier: Sequence[Proposal]
    ) -> list[Proposal]:
        moment, free, proposals = context.moment, context.foreground.copy(), []
        for proposal in earlier:
            free[window(proposal.box, margin=1)] = False
        if (into := context.observation.before) is not None:
            for part in slipping_parts(predicted.carried * free, into.paths, self.slips):
                free &= ~part
                box, mask = tightened((0, 0, part.shape[1], part.shape[0]), part)
                proposals.append(Proposal.of(moment, box, mask, slips=True))
        for whole in blobs_of(free):
            figures = upright_figures(*whole, self.figures) if context.has_plate else [whole]
            proposals += [Proposal.of(moment, box, mask) for box, mask in figures]
        return sorted(proposals, key=lambda each: -each.seen.area)


def blobs_of(foreground: Mask) -> Iterator[tuple[Box, Mask]]:
    """Each connected part's box, and its pixels there."""
    blobs = connected_components(foreground)
    for blob, region in measure_regions(blobs).items():
        yield region.box, blobs[window(region.box)] == blob
