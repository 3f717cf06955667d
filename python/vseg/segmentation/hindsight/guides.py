"""What the linked tracklets say of each object in each frame."""

from bisect import bisect_right
from dataclasses import dataclass

from vseg.arrays import Point
from vseg.segmentation.hindsight.records import Record
from vseg.segmentation.hindsight.tracklets import Identity, Tracklet
from vseg.segmentation.tuning import HINDSIGHT


@dataclass(frozen=True, slots=True, eq=False)
class Guide:
    label: int | None
    """The forward pass's label whose pixels are the object's; None between two tracklets."""
    centre: Point | None
    pull: float = 1.0
    """The share of the way to `centre` that the object is moved."""
    emerging: bool = False
    """A little earlier it came from nowhere, so it may have been at rest there."""


def guide(identity: Identity, frame: int, record: Record) -> Guide | None:
    """None where nothing is known: before its first tracklet, or while it is out of the frame."""
    number = bisect_right(identity, frame, key=lambda each: each.start.frame) - 1
    if number < 0:
        return None
    tracklet = identity[number]
    life, end = tracklet.life, tracklet.end
    centre = record.centres.get(life.label)
    if frame <= end.frame:
        early = frame - tracklet.start.frame <= HINDSIGHT.lead
        return Guide(life.label, centre, emerging=early and _emerges(tracklet))
    if number + 1 == len(identity):
        # Its last frames in a crowd count only if no other object took the label over.
        is_own = tracklet is life.tracklets[-1] and frame <= life.last
        return Guide(life.label, centre) if is_own else None

    following = identity[number + 1]
    start = following.start
    if (end.cropped or start.cropped) and tracklet not in following.contacts:
        return None
    # As on a Brownian bridge, the pull grows as the pass nears the tracklet that it must reach.
    progress, pull = (frame - end.frame) / (start.frame - end.frame), 1 / (frame - end.frame + 1)
    if centre is not None and _are_consecutive(tracklet, following):
        return Guide(None, centre, max(pull, (1 - progress) / 2))
    first, last = (each.camera.seen_from(record.camera, each.centre) for each in (end, start))
    return Guide(None, first + progress * (last - first), pull)


def _emerges(tracklet: Tracklet) -> bool:
    return not tracklet.contacts and not tracklet.start.cropped


def _are_consecutive(earlier: Tracklet, later: Tracklet) -> bool:
    """Whether the forward pass had them as one, too."""
    own = earlier.life.tracklets
    return later.life is earlier.life and own.index(later) == own.index(earlier) + 1
