"""Joining a whole shot's tracklets into objects, by the cost that links them frame by frame."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from vseg.tracking.link_odds import best_links, link_odds
from vseg.tracking.options import LinkOptions
from vseg.tracking.track import Track


def link_tracklets(
    tracklets: Sequence[Track], options: LinkOptions, count: int | None
) -> list[list[Track]]:
    """The tracklets of each object in order. With a `count`, of so many objects at most."""
    tracklets = sorted(tracklets, key=lambda each: (each.start.frame, each.label))
    ends, starts = [each.end for each in tracklets], [each.start for each in tracklets]
    successors = best_links(link_odds(ends, starts, options))
    firsts = sorted(set(range(len(tracklets))) - set(successors.values()))
    objects = [[tracklets[number] for number in _path(first, successors)] for first in firsts]
    return objects if count is None else _threaded(objects, options, count)


def _threaded(chains: Sequence[list[Track]], options: LinkOptions, count: int) -> list[list[Track]]:
    """The `count` paths through the chains that account for most frames at the best odds.

    Row and column n + k are the start and the end of path k, and the diagonal leaves a chain out.
    """
    total = len(chains)
    ends, starts = [each[-1].end for each in chains], [each[0].start for each in chains]
    gains = np.zeros((total + count, total + count))
    gains[:total, :total] = link_odds(ends, starts, options, gated=False) - options.ending
    gains[range(total), range(total)] = [-sum(each.frames for each in chain) for chain in chains]
    columns = linear_sum_assignment(gains, maximize=True)[1].tolist()
    successors = {row: column for row, column in enumerate(columns[:total]) if column < total}
    paths = (_path(first, successors) for first in sorted(columns[total:]) if first < total)
    return [[each for number in path for each in chains[number]] for path in paths]


def _path(first: int, successors: dict[int, int]) -> list[int]:
    path = [first]
    while path[-1] in successors:
        path.append(successors[path[-1]])
    return path
