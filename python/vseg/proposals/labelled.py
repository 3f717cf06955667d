"""Regions whose objects are known already: those of a key frame, or of an earlier pass."""

from collections.abc import Iterator

from vseg._core.engine import OutlineOptions, label_bodies
from vseg._core.labelling import measure_regions
from vseg.arrays import Labels
from vseg.engine.moment import Moment
from vseg.tracking.proposal import Kind, Proposal
from vseg.windows import Box, window

SMALLEST_BODY = 0.02  # Of the largest with its id in a key mask; smaller ones are stray marks.
MOST_BODIES = 64  # For one id. Each costs time and memory, and a speckled mask has thousands.


def labelled_regions(moment: Moment, labels: Labels) -> list[Proposal]:
    """Each label's pixels. They may hold more than its own object."""
    return [
        Proposal.of(moment, region.box, labels[window(region.box)] == label, label=label)
        for label, region in measure_regions(labels).items()
    ]


def key_bodies(
    moment: Moment, labels: Labels, label: int, box: Box, options: OutlineOptions
) -> Iterator[Proposal]:
    """The separate things that a user has given one id, largest first."""
    bodies = label_bodies(labels[window(box)] == label, options)
    regions = measure_regions(bodies)
    largest = sorted(regions, key=lambda body: -regions[body].area)[:MOST_BODIES]
    for body in largest:
        if regions[body].area > SMALLEST_BODY * regions[largest[0]].area:
            left, top, width, height = inner = regions[body].box
            own, mask = (box[0] + left, box[1] + top, width, height), bodies[window(inner)] == body
            yield Proposal.of(moment, own, mask, kind=Kind.WHOLE, label=label)
