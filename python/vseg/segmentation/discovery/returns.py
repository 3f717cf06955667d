"""Deciding whether a new candidate is an object that was lost."""

import math
from collections.abc import Sequence

from vseg.segmentation.discovery.candidate import Candidate
from vseg.segmentation.discovery.gallery import Match
from vseg.segmentation.endpoints import link_odds
from vseg.segmentation.tuning import LINKS

# An object that turns up off its course must match in its patches too. Tuned on DAVIS objects that
# come back, against the cars of CDnet's highway and the people of OpenCV's vtest.avi.
LEAST_AREA = 150
"""Working pixels. Less than about one patch cannot match clearly."""
LEAST_SIMILARITY, LEAST_GAIN = 0.85, 0.08
"""Of its colours and of its patches."""
SIMILARITY_WEIGHT, LEAST_TOTAL = 8.0, 7.75
"""The two must also add up to this..."""
EXIT_BONUS, EXIT_REACH = 0.4, 3.0
"""...with a bonus within so many of its radii from where it was last seen."""
RIVALS, LEAST_RIVAL_GAIN = 4, 0.12
"""It must also match better than the other objects whose colours are most alike."""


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
    if not lost or newcomer.track.last.area < LEAST_AREA:
        return None
    crop = newcomer.crop
    alike = {each: each.gallery.similarity(crop) for each in known}
    best = max(lost, key=alike.__getitem__)
    if alike[best] < LEAST_SIMILARITY:
        return None
    # What has turned round to come back is mirrored.
    matches = (Match(side, best.gallery) for side in (crop, crop.mirrored()))
    match = max(matches, key=lambda each: each.gain)
    reach = EXIT_REACH * best.track.extent.radius
    at_exit = math.dist(newcomer.end.centre, best.end.centre) <= reach
    total = SIMILARITY_WEIGHT * alike[best] + match.gain + EXIT_BONUS * at_exit
    if match.gain < LEAST_GAIN or total < LEAST_TOTAL:
        return None
    others = [each for each in known if each is not best and alike[each] > 0]
    rivals = [each.gallery for each in sorted(others, key=alike.__getitem__)[-RIVALS:]]
    return None if rivals and match.gain_over(rivals) < LEAST_RIVAL_GAIN else best
