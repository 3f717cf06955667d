"""Deciding whether a new candidate is an object that was lost."""

import math
from collections.abc import Sequence

from vseg.segmentation.discovery.candidate import Candidate
from vseg.segmentation.discovery.gallery import Match
from vseg.segmentation.endpoints import link_odds
from vseg.segmentation.tuning import LINKS, RETURNS

# An object that turns up off its course must match in its patches too. Tuned on DAVIS objects that
# come back, against the cars of CDnet's highway and the people of OpenCV's vtest.avi.


def returned(newcomer: Candidate, known: Sequence[Candidate], *, must: bool) -> Candidate | None:
    """The one of the `known` objects that `newcomer` is. It `must` be one if no more can exist."""
    lost = [each for each in known if each.end.frame < newcomer.born]
    if must:
        return max(lost, key=lambda each: link_odds(each.end, newcomer.end), default=None)
    odds = {
        each: link_odds(each.end, newcomer.end)
        for each in lost
        if newcomer.born - each.end.frame <= LINKS.longest_gap and not each.end.cropped
    }
    if odds and max(odds.values()) > 0:
        return max(odds, key=odds.__getitem__)
    return _recognised(newcomer, lost, known)


def _recognised(
    newcomer: Candidate, lost: Sequence[Candidate], known: Sequence[Candidate]
) -> Candidate | None:
    if not lost or newcomer.track.last.area < RETURNS.least_area:
        return None
    crop = newcomer.crop
    alike = {each: each.gallery.similarity(crop) for each in known}
    best = max(lost, key=alike.__getitem__)
    if alike[best] < RETURNS.least_similarity:
        return None
    # What has turned round to come back is mirrored.
    matches = (Match(side, best.gallery) for side in (crop, crop.mirrored()))
    match = max(matches, key=lambda each: each.gain)
    reach = RETURNS.exit_reach * best.track.extent.radius
    at_exit = math.dist(newcomer.end.centre, best.end.centre) <= reach
    total = RETURNS.similarity_weight * alike[best] + match.gain + RETURNS.exit_bonus * at_exit
    if match.gain < RETURNS.least_gain or total < RETURNS.least_total:
        return None
    others = [each for each in known if each is not best and alike[each] > 0]
    rivals = [each.gallery for each in sorted(others, key=alike.__getitem__)[-RETURNS.rivals :]]
    return None if rivals and match.gain_over(rivals) < RETURNS.least_rival_gain else best
