"""Joining tracklets into identities, all at once."""

import math
from bisect import bisect_left
from collections.abc import Container, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from vseg.segmentation.endpoints import link_odds
from vseg.segmentation.hindsight.slivers import are_detected_often, are_substantial
from vseg.segmentation.hindsight.tracklets import Identity, Tracklet
from vseg.segmentation.tuning import HINDSIGHT, LINKS


def link(
    tracklets: Sequence[Tracklet],
    frames: range,
    count: int | None,
    *,
    detected: bool,
    known: Container[int | None],
    goes_on: bool,
) -> list[Identity]:
    """The objects of a stretch of frames, from its tracklets in order of their start.

    Args:
        tracklets: Of the forward pass.
        frames: Of the stretch.
        count: The most objects that there can be.
        detected: The tracklets come from detections.
        known: The forward pass's ids that an earlier stretch has found to be objects.
        goes_on: The shot does, so what is still in view at the end cannot be judged yet.
    """
    identities = _chains(tracklets)
    if count is not None:
        identities = _thread(identities, count)
    else:
        judge = are_detected_often if detected else are_substantial
        identities = [
            each
            for each, passes in zip(identities, judge(identities, len(frames)), strict=True)
            if passes or each[0].life.id in known or (goes_on and each[-1].life.last == frames[-1])
        ]
    # A label that has passed only through slivers has not changed hands.
    kept = {each for identity in identities for each in identity}
    for life in {each.life for each in kept}:
        life.tracklets = [each for each in life.tracklets if each in kept]
    return identities


def _chains(tracklets: Sequence[Tracklet]) -> list[Identity]:
    """The best matching of ends to starts. Column n + i stands for the end of object i."""
    total, numbers = len(tracklets), {each: number for number, each in enumerate(tracklets)}
    odds = {(number, total + number): 0.0 for number in range(total)}
    by_end = sorted(tracklets, key=lambda each: each.end.frame)
    ends, ended = [each.end.frame for each in by_end], 0
    latest: dict[int | None, Tracklet] = {}
    for later in tracklets:
        newly, ended = ended, bisect_left(ends, later.start.frame)
        latest |= {each.life.id: each for each in by_end[newly:ended]}
        recent = by_end[bisect_left(ends, later.start.frame - LINKS.longest_gap) : ended]
        same_id = latest.get(later.life.id)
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
    odds += LINKS.continuity * same_id
    if later.start.frame - earlier.end.frame <= HINDSIGHT.lead and not (
        earlier.end.cropped or later.start.cropped
    ):
        # What vanishes and what appears beside it, if nothing else will have them, are one thing.
        return max(odds, (odds + LINKS.ending) / 100)
    return odds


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
