"""Joining a whole shot's tracklets into objects, by the cost that links them frame by frame."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from vseg.tracking.life_cycle import substantial
from vseg.tracking.link_odds import best_links, link_odds
from vseg.tracking.options import LinkOptions, TrackerConfig
from vseg.tracking.track import Identity, Track
from vseg.tracking.tracklets import Tracklet


class Linking:
    """Which object each track was on, at each time. Objects are numbered from 1."""

    def __init__(
        self,
        tracklets: Mapping[Track, list[Tracklet]],
        earlier: Sequence[Tracklet],
        config: TrackerConfig,
        count: int | None,
        *,
        time_lapse: bool = False,
    ) -> None:
        """The objects of the `earlier` tracklets may go on. There are `count` at most."""
        self._own = {track: list(own) for track, own in tracklets.items()}
        for each in earlier:
            self._own.setdefault(each.track.body, []).append(each)
        for own in self._own.values():
            own.sort(key=lambda each: each.start.frame)
        chains = _chains(list(self._own.values()), config.link)
        if count is not None:
            chains = _threaded(chains, config.link, count)
        elif not time_lapse:  # Everything is brief there, and nothing is seen to travel.
            chains = substantial(chains, config.life_cycle)
        self.objects = dict(enumerate(chains, 1))
        """The tracklets of each, in order."""
        self._numbers = {each: number for number, chain in self.objects.items() for each in chain}
        for chain in self.objects.values():
            voters = dict.fromkeys(each.track.identity for each in chain)
            id = next((each.identity.id for each in chain if each.identity), None)
            identity = Identity(id, sum((each.votes for each in voters), Counter()))
            for each in chain:
                each.identity = identity

    def object_of(self, track: Track, frame: int) -> int | None:
        """None where it is in doubt: in a crowd, which the track has left on another object."""
        own = self._own[track := track.body]
        at = bisect_right(own, frame, key=lambda each: each.start.frame)
        before, after = own[max(at - 1, 0)], own[min(at, len(own) - 1)]
        number = self._numbers.get(before)
        if number is None or before.start.frame <= frame <= before.end.frame:
            return number
        if before is not after:
            return number if self._numbers.get(after) == number else None
        # Before its first tracklet or after its last, unless another has the object by then.
        chain = self.objects[number]
        if frame > before.end.frame:
            return number if before is chain[-1] and frame <= track.end.frame else None
        earlier = chain[: chain.index(before)]
        return number if not earlier or frame > earlier[-1].end.frame else None


def _chains(tracks: Sequence[list[Tracklet]], options: LinkOptions) -> list[list[Tracklet]]:
    """The best matching of ends to starts. The tracker's own links have an advantage."""
    tracklets = sorted((each for own in tracks for each in own), key=lambda each: each.start.frame)
    numbers = {each: number for number, each in enumerate(tracklets)}
    ends, starts = [each.end for each in tracklets], [each.start for each in tracklets]
    odds = link_odds(ends, starts, options, overlap=options.overlap)
    last = np.array([each.frame for each in ends])
    odds[np.tri(len(odds), dtype=bool) | (last[:, None] >= last)] = -np.inf
    for own in tracks:
        for first, second in pairwise(numbers[each] for each in own):
            odds[first, second] = max(odds[first, second], 0) + options.continuity
    successors = best_links(odds)
    firsts = sorted(set(range(len(tracklets))) - set(successors.values()))
    return [[tracklets[number] for number in _path(first, successors)] for first in firsts]


def _threaded(
    chains: Sequence[list[Tracklet]], options: LinkOptions, count: int
) -> list[list[Tracklet]]:
    """The `count` paths through the chains that account for most frames at the best odds.

    Row and column n + k are the start and the end of path k, and the diagonal leaves a chain out.
    One that has had an id is never left out.
    """
    total = len(chains)
    ends, starts = [each[-1].end for each in chains], [each[0].start for each in chains]
    gains = np.zeros((total + count, total + count))
    odds = link_odds(ends, starts, options, gated=False, overlap=options.overlap)
    gains[:total, :total] = np.where(np.tri(total, dtype=bool), -np.inf, odds - options.ending)
    for number, chain in enumerate(chains):
        frames = sum(each.end.frame + 1 - each.start.frame for each in chain)
        gains[number, number] = -frames
        if chain[0].identity is not None:
            gains[:total, number] = -np.inf
    columns = linear_sum_assignment(gains, maximize=True)[1].tolist()
    successors = {row: column for row, column in enumerate(columns[:total]) if column < total}
    paths = (_path(first, successors) for first in sorted(columns[total:]) if first < total)
    return [[each for number in path for each in chains[number]] for path in paths]


def _path(first: int, successors: Mapping[int, int]) -> list[int]:
    path = [first]
    while path[-1] in successors:
        path.append(successors[path[-1]])
    return path
