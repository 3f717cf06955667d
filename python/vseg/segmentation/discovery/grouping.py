"""Whether two pieces of foreground are one object or two."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from vseg._core.engine import Track
from vseg._core.labelling import Region
from vseg.arrays import Flow, Labels, Point
from vseg.engine.moment import Moment
from vseg.segmentation.discovery.candidate import Candidate
from vseg.segmentation.tuning import BLOBS, DISCOVERY, LINKS
from vseg.windows import Box, gap, window

INVADER_GROWTH = 3.0
"""One that grows this many times over while it touches another lives off the other's pixels."""


def has_parted(
    candidate: Candidate, body: Sequence[Region], piece: Region, moment: Moment, frame: int
) -> bool:
    """Whether a `piece` that flow carries from the candidate has become an object of its own."""
    main = body[0]
    radii = min(gap(piece.box, each.box) for each in body) / math.sqrt(main.area)
    if radii > (DISCOVERY.parting if piece.area > BLOBS.comparable * main.area else 1):
        return True
    if piece.area < BLOBS.comparable / 2 * main.area or not are_abreast(main.box, piece.box):
        return False
    if not _are_alike(_velocity(piece, moment), _velocity(main, moment), math.sqrt(main.area)):
        return True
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
        may_join_outside = one.last.cropped and other.last.cropped
        if other.label not in first.known_distinct and not may_join_outside:
            reach = DISCOVERY.apart * max(one.extent.radius, other.extent.radius)
            if gap(one.last.box, other.last.box) > reach:
                first.known_distinct.add(other.label)
                second.known_distinct.add(one.label)


def belongs(part: Candidate, body: Candidate, moment: Moment, labels: Labels) -> bool:
    """Whether `part` is a part of the larger `body`, which it touches."""
    if body.track.label in part.known_distinct:
        return max(each.track.last.area / each.lone_area for each in (part, body)) > INVADER_GROWTH
    small, large = part.track.extent, body.track.extent
    is_new = part.track.frames <= 2 * DISCOVERY.proving_frames and not part.parted
    if is_new and small.area < 0.2 * large.area and 2 * small.box[3] < large.box[3]:
        return True
    if part.track.last.cropped and body.track.last.cropped:  # In close-up, any turn is fast.
        return move_as_one(part.track, body.track, moment, labels)
    return _are_alike(small.velocity, large.velocity, large.radius)


def move_as_one(small: Track, large: Track, moment: Moment, labels: Labels) -> bool:
    """Whether two tracks have one velocity or, like parts of a turning body, meet without slip."""
    velocities = small.extent.velocity, large.extent.velocity
    if _are_alike(*velocities, large.extent.radius) or not moment.neighbours:
        return True
    points = [_points(track, labels) for track in (small, large)]
    distances = np.square(points[0][:, None] - points[1]).sum(axis=2)
    if not distances.size:
        return False
    nearest = np.unravel_index(distances.argmin(), distances.shape)
    joint = (points[0][nearest[0]] + points[1][nearest[1]]) / 2
    first, second = (_affine_flow_at(joint, each, moment.neighbours[0].flow) for each in points)
    return math.dist(first, second) < DISCOVERY.joint * math.dist(*velocities)


def _are_alike(velocity: Point, body_velocity: Point, radius: float) -> bool:
    allowed = DISCOVERY.alike_speed * (1 + math.hypot(*body_velocity)) + DISCOVERY.sway * radius
    return math.dist(velocity, body_velocity) < allowed


def _velocity(region: Region, moment: Moment) -> Point:
    """Of its middle, where limbs do not count."""
    grid = np.mgrid[-1:2, -1:2].reshape(2, -1).T / 8
    return moment.median_velocity(list(region.centroid + grid * region.box[2:]))


def _points(track: Track, labels: Labels) -> NDArray[np.intp]:
    box = track.last.box
    points = np.argwhere(labels[window(box)] == track.label)[:, ::-1] + box[:2]
    return np.asarray(points[:: len(points) // 100 + 1])


def _affine_flow_at(place: Point, points: NDArray[np.intp], flow: Flow) -> Point:
    design = np.column_stack([np.ones(len(points)), points - place])
    return np.asarray(np.linalg.lstsq(design, flow[points[:, 1], points[:, 0]], rcond=None)[0][0])


def are_abreast(first: Box, second: Box) -> bool:
    """Whether two boxes stand upright side by side, as people do who walk together."""
    (_, top, width, height), (_, other_top, other_width, other_height) = first, second
    shared = min(top + height, other_top + other_height) - max(top, other_top)
    upright = height > 1.2 * width and other_height > 1.2 * other_width
    return upright and shared > 0.6 * max(height, other_height)
