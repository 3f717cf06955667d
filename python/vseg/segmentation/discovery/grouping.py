"""Whether two pieces of foreground are one object or two."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations

from vseg._core.labelling import Region
from vseg.engine.extent import Extent
from vseg.segmentation.discovery.candidate import Candidate
from vseg.segmentation.tuning import BLOBS, DISCOVERY, LINKS
from vseg.windows import Box, gap

INVADER_GROWTH = 3.0
"""One that grows this many times over while it touches another lives off the other's pixels."""


def has_parted(candidate: Candidate, body: Sequence[Region], piece: Region, frame: int) -> bool:
    """Whether a `piece` that flow carries from the candidate has become an object of its own."""
    main = body[0]
    radii = min(gap(piece.box, each.box) for each in body) / math.sqrt(main.area)
    if piece.area < BLOBS.comparable * main.area:
        return radii > 1
    if radii > DISCOVERY.parting:
        return True
    if not (candidate.track.confirmed and are_abreast(main.box, piece.box)):
        return False
    # The rift that a pole makes stays at the pole; that between two walkers goes with them.
    rift = max(piece.box[0], main.box[0]), main.centroid[1]
    middle = rift - candidate.track.extent.centre
    candidate.rifts.append((frame, candidate.way + middle))
    recent = [place for when, place in candidate.rifts if frame - when < LINKS.longest_gap]
    moved = math.dist(recent[0], recent[-1]) > min(piece.box[2], main.box[2])
    return moved and len(recent) >= DISCOVERY.abreast_frames


def mark_distinct(in_view: Iterable[Candidate]) -> None:
    """Note which of this frame's objects have shown that they are not parts of one."""
    for first, second in combinations(in_view, 2):
        one, other = first.track, second.track
        if other.label not in first.known_distinct:
            reach = DISCOVERY.apart * max(one.extent.radius, other.extent.radius)
            if gap(one.last.box, other.last.box) > reach:
                first.known_distinct.add(other.label)
                second.known_distinct.add(one.label)


def belongs(part: Candidate, body: Candidate) -> bool:
    """Whether `part` is a part of the larger `body`, which it touches."""
    if body.track.label in part.known_distinct:
        return max(each.track.last.area / each.lone_area for each in (part, body)) > INVADER_GROWTH
    small, large = part.track.extent, body.track.extent
    is_new = part.track.frames <= 2 * DISCOVERY.proving_frames and not part.parted
    if is_new and small.area < 0.2 * large.area:
        return True
    return move_alike(small, large)


def move_alike(small: Extent, large: Extent) -> bool:
    allowed = DISCOVERY.alike_speed * (1 + math.hypot(*large.velocity))
    return math.dist(small.velocity, large.velocity) < allowed + DISCOVERY.sway * large.radius


def are_abreast(first: Box, second: Box) -> bool:
    """Whether two boxes stand upright side by side, as people do who walk together."""
    (_, top, width, height), (_, other_top, other_width, other_height) = first, second
    shared = min(top + height, other_top + other_height) - max(top, other_top)
    upright = height > 1.2 * width and other_height > 1.2 * other_width
    return upright and shared > 0.6 * max(height, other_height)
