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


class _Belief(NamedTuple):
    odds: float
    """That a pair are two objects."""
    were_two: bool
    """They have been seen far apart."""


class Grouping:
    def __init__(self, options: GroupingOptions) -> None:
        self._options = options
        self._beliefs: dict[frozenset[Track], _Belief] = {}

    def judge(self, tracks: Sequence[Track]) -> list[Verdict]:
        """Add a frame's evidence. Parts that prove to be objects of their own are let go."""
        options, verdicts, alive = self._options, [], set(tracks)
        self._beliefs = {pair: each for pair, each in self._beliefs.items() if pair <= alive}
        for small, large, radii in self._pairs(tracks):
            pair = frozenset((small, large))
            if small.is_named and large.is_named:
                self._beliefs[pair] = _Belief(options.most, True)
                continue
            # Two that come together from afar have been apart for as long as both have lived.
            prior = min(options.apart_odds * (min(small.frames, large.frames) - 1), options.most)
            belief = self._beliefs.get(pair, _Belief(prior, prior >= options.two))
            has_grown = any(each.last.area > options.growth * each.lone_area > 0 for each in pair)
            if has_grown and _discord(small, large, options) < options.most_discord:
                belief = _Belief(min(belief.odds, options.two) + options.single_odds, False)
            odds = min(belief.odds + _evidence(small, large, radii, belief, options), options.most)
            self._beliefs[pair] = _Belief(odds, belief.were_two or radii > 2 * options.apart)
            if odds <= options.one:
                verdicts.append(Verdict(small, large, belief.were_two))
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
    small: Track, large: Track, radii: float, belief: _Belief, options: GroupingOptions
) -> float:
    """One frame's log-odds that they are two objects."""
    one, other = small.last, large.last
    if any(each.home and each.home.slips and each.part_of for each in (small, large)):
        return options.two
    if radii > options.apart:
        may_join_outside = one.cropped and other.cropped
        return 0 if may_join_outside else options.apart_odds * radii / options.apart
    discord = _discord(small, large, options)
    common_fate = min(discord - 1, 0)
    is_limb = small.extent.area < options.limb_area * large.extent.area
    if is_limb and 2 * one.box[3] < other.box[3] and belief.odds < options.two:
        return common_fate + options.limb_odds
    shared = small.home.seen if small.home and small.home is large.home else None
    if shared and (
        shared.area < options.room * max(small.lone_area, large.lone_area)
        or (_bulk(shared) < options.single and not belief.were_two)
    ):
        return common_fate + options.single_odds * (discord < options.most_discord)
    if belief.were_two:
        return 0
    if max(_bulk(one), _bulk(other)) < options.upright and _are_level(one, other):
        return 0 if shared else options.abreast_odds
    return common_fate if shared else min(discord - 1, 1) + options.unjoined_odds


def _discord(small: Track, large: Track, options: GroupingOptions) -> float:
    """The difference of their velocities, over what parts of one body may show."""
    speed = abs(large.end.velocity)
    sway = options.flow_error + options.speed_share * speed + options.sway * large.extent.radius
    return abs(small.end.velocity - large.end.velocity) / sway


def _bulk(seen: Sighting) -> float:
    return seen.area / seen.box[3] ** 2


def _are_level(one: Sighting, other: Sighting) -> bool:
    (_, top, _, height), (_, other_top, _, other_height) = one.box, other.box
    shared = min(top + height, other_top + other_height) - max(top, other_top)
    return 2 * shared > max(height, other_height)
