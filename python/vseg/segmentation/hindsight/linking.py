"""Joining tracklets into identities, all at once."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from vseg.segmentation.endpoints import link_odds
from vseg.segmentation.hindsight.tracklets import Tracklet
from vseg.segmentation.tuning import BOXES, HINDSIGHT, LINKS

Identity: TypeAlias = list[Tracklet]
"""The tracklets of one object, in order."""


def link(
    tracklets: Sequence[Tracklet], frames: int, count: int | None, *, detected: bool
) -> list[Identity]:
    """The objects in so many frames; at most `count`. The tracklets are in order of their start."""
    identities = _chains(tracklets)
    if count is not None:
        return _thread(identities, count)
    shortest = min(HINDSIGHT.shortest_life, frames // 4)
    if detected:
        return [each for each in identities if _is_detected_often(each, shortest)]
    return _without_slivers(identities, shortest)


def _chains(tracklets: Sequence[Tracklet]) -> list[Identity]:
    """The best matching of ends to starts. Column n + i stands for the end of object i."""
    total, numbers = len(tracklets), {each: number for number, each in enumerate(tracklets)}
    odds = {(number, total + number): 0.0 for number in range(total)}
    by_end = sorted(tracklets, key=lambda each: -each.end.frame)
    for later in tracklets:
        ended = [each for each in by_end if each.end.frame < later.start.frame]
        earliest = later.start.frame - LINKS.longest_gap
        recent = (each for each in ended if each.end.frame >= earliest)
        same_id = next((each for each in ended if each.life.id == later.life.id), None)
        for earlier in {*recent, *later.contacts, same_id}:
            if earlier in numbers and (gain := _odds(earlier, later, earlier is same_id)) > 0:
                odds[numbers[earlier], numbers[later]] = gain
    if not odds:
        return []
    # A weight of 0 would be no edge at all.
    places, weights = zip(*sorted(odds.items()), strict=True)
    rows, columns = np.array(places, np.int32).T
    graph = coo_array((np.add(weights, 1), (rows, columns)), shape=(total, 2 * total)).tocsr()
    successors = min_weight_full_bipartite_matching(graph, maximize=True)[1].tolist()
    firsts = sorted(set(range(total)) - set(successors))
    return [[tracklets[number] for number in _path(first, successors, total)] for first in firsts]


def _odds(earlier: Tracklet, later: Tracklet, same_id: bool) -> float:
    if earlier.end.frame >= later.start.frame:
        return -math.inf
    in_contact = earlier in later.contacts
    odds = link_odds(earlier.end, later.start, accounted_for=in_contact)
    if earlier.end.cropped and later.start.cropped and not in_contact:
        # Whoever enters where another left is mostly someone else, unless it was recognised.
        return LINKS.continuity if same_id else min(odds, 0)
    if same_id and earlier.life is not later.life:
        return max(odds, 0) + LINKS.continuity
    return odds + LINKS.continuity * same_id


def _thread(identities: Sequence[Identity], count: int) -> list[Identity]:
    """The `count` paths through the identities that account for most frames at the best odds.

    Row and column n + k are the start and the end of path k, and the diagonal leaves one out.
    """
    total = len(identities)
    gains = np.zeros((total + count, total + count))
    for row, earlier in enumerate(identities):
        gains[row, :total] = [
            link_odds(earlier[-1].end, later[0].start) - LINKS.ending
            if earlier[-1].end.frame < later[0].start.frame
            else -math.inf
            for later in identities
        ]
        gains[row, row] = -sum(len(each.frames) for each in earlier)
    successors = linear_sum_assignment(gains, maximize=True)[1].tolist()
    paths = (_path(first, successors, total) for first in successors[total:])
    return [[each for number in path for each in identities[number]] for path in paths if path]


def _path(first: int, successors: Sequence[int], total: int) -> list[int]:
    path = [first]
    while path[-1] < total:
        path.append(successors[path[-1]])
    return path[:-1]


def _without_slivers(identities: Sequence[Identity], shortest: int) -> list[Identity]:
    if not identities:
        return []
    lengths = np.array([_length(each) for each in identities])
    areas = np.array([max(each.end.area for each in identity) for identity in identities])
    radii = np.array([_reach(each) for each in identities]) / np.sqrt(areas)
    by_area = np.argsort(areas)
    masses = np.cumsum((areas * lengths)[by_area])
    typical = areas[by_area[np.searchsorted(masses, masses[-1] / 2)]]
    stays = (lengths >= 2 * shortest) & (areas > HINDSIGHT.slight * typical)
    skirts = np.array([each[0].start.cropped and each[-1].end.cropped for each in identities])
    is_major = (areas == typical) | (areas > HINDSIGHT.major * typical) & ~skirts
    goes = radii > HINDSIGHT.stirring * np.where(lengths >= shortest, 1, 2)
    return list(compress(identities, stays | goes | is_major & (lengths >= shortest)))


def _is_detected_often(identity: Identity, shortest: int) -> bool:
    lives = {each.life for each in identity}
    frames = sum(life.last + 1 - life.first for life in lives)
    return (
        _length(identity) >= shortest
        and sum(life.found for life in lives) > BOXES.detected * frames
    )


def _length(identity: Identity) -> int:
    """In frames. Time in a crowd counts for a label that no other identity shares."""
    lives = {each.life for each in identity if set(each.life.tracklets) <= set(identity)}
    in_crowds = sum(life.last + 1 - life.first for life in lives)
    return max(sum(len(each.frames) for each in identity), in_crowds)


def _reach(identity: Identity) -> float:
    """How far it has got against the background."""
    start = identity[0].start
    ends = (each.end for each in identity)
    ways = [math.dist(end.camera.seen_from(start.camera, end.centre), start.centre) for end in ends]
    return max(*ways, *(each.life.reach for each in identity if each is each.life.tracklets[0]), 0)
