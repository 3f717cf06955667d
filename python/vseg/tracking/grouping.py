"""Whether two neighbouring tracks are one object or two: a sequential test on each pair."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vseg._core.engine import Sighting
from vseg.tracking.options import GroupingOptions
from vseg.tracking.proposal import Kind
from vseg.tracking.track import Track
from vseg.windows import gaps

NEIGHBOURHOOD = 3
"""Times the gap that parts two tracks. Those that are further apart are not compared."""


class Verdict(NamedTuple):
    """Two tracks are on one object."""

    small: Track
    large: Track
    were_two: bool
    """They were certainly two objects before, so one has lost its own and settled on the other."""


class Grouping:
    def __init__(self, options: GroupingOptions) -> None:
        self._options = options
        self._odds: dict[frozenset[Track], tuple[float, bool]] = {}
        """That they are two objects, and whether that has ever been certain."""

    def judge(self, tracks: Sequence[Track]) -> list[Verdict]:
        """Add a frame's evidence. Parts that prove to be objects of their own are let go."""
        options, verdicts = self._options, []
        self._odds = {pair: odds for pair, odds in self._odds.items() if pair <= set(tracks)}
        for small, large, radii in self._pairs(tracks):
            # Two that come together from afar have been apart for as long as both have lived.
            prior = min(options.apart_odds * (min(small.frames, large.frames) - 1), options.most)
            pair = frozenset((small, large))
            odds, were_two = self._odds.get(pair, (prior, prior >= options.two))
            odds = min(odds + _evidence(small, large, radii, odds, options), options.most)
            self._odds[pair] = odds, were_two or radii > options.far
            if odds <= options.one:
                verdicts.append(Verdict(small, large, were_two))
            for part, body in ((small, large), (large, small)):
                if odds >= options.two and part.body is body:
                    part.part_of, part.travel = None, max(part.travel, body.travel)
        return verdicts

    def _pairs(self, tracks: Sequence[Track]) -> Iterator[tuple[Track, Track, float]]:
        """The smaller and the larger of each pair of neighbours, and the radii between them."""
        in_view = [each for each in tracks if not each.unseen and each.kind is not Kind.WHOLE]
        if len(in_view) < 2:
            return
        in_view.sort(key=lambda each: each.extent.area)
        boxes, bodies = [each.last.box for each in in_view], [each.body.label for each in in_view]
        radii = gaps(boxes, boxes) / [each.extent.radius for each in in_view]
        near = (radii < NEIGHBOURHOOD * self._options.apart) | np.equal.outer(bodies, bodies)
        for first, second in np.argwhere(np.triu(near, 1)).tolist():
            yield in_view[first], in_view[second], float(radii[first, second])


def _evidence(
    small: Track, large: Track, radii: float, so_far: float, options: GroupingOptions
) -> float:
    """One frame's log-odds that they are two objects."""
    one, other = small.last, large.last
    if any(each.home and each.home.slips and each.part_of for each in (small, large)):
        return options.two
    if radii > options.apart:
        may_join_outside = one.cropped and other.cropped
        return 0 if may_join_outside else options.apart_odds * radii / options.apart
    speed = abs(large.end.velocity)
    sway = options.flow_error + options.speed_share * speed + options.sway * large.extent.radius
    by_motion = min(abs(small.end.velocity - large.end.velocity) / sway - 1, options.by_motion)
    differs = abs(small.end.velocity - large.end.velocity) > 1.5 * sway
    is_limb = 5 * small.extent.area < large.extent.area and 2 * one.box[3] < other.box[3]
    if is_limb and so_far < options.two:
        return min(by_motion, 0) - 0.5
    shared = small.home if small.home is large.home else None
    if shared and (
        _bulk(shared.seen) < options.single
        or shared.seen.area < options.room * max(small.lone_area, large.lone_area)
    ):
        return by_motion + options.single_odds * (not differs)
    if max(_bulk(one), _bulk(other)) < options.upright and _are_level(one, other):
        return max(by_motion, 0) + options.abreast_odds * (shared is None)
    # Two that rest side by side have no fate in common.
    return by_motion * min(speed / sway, 1) if by_motion < 0 and so_far > options.two else by_motion


def _bulk(seen: Sighting) -> float:
    return seen.area / seen.box[3] ** 2


def _are_level(one: Sighting, other: Sighting) -> bool:
    (_, top, _, height), (_, other_top, _, other_height) = one.box, other.box
    shared = min(top + height, other_top + other_height) - max(top, other_top)
    return 2 * shared > max(height, other_height)
