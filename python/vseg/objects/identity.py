"""Deciding whether a new mover is one that was lost."""

from collections.abc import Sequence

import numpy as np

from vseg.objects.appearance import Match
from vseg.objects.mover import Mover
from vseg.objects.palette import likeness

HIDDEN_FRAMES = 40
"""For this long a mover may be hidden and still be expected on its old course."""
COURSE_DRIFT = 0.5
"""The share of the way since then by which it may be off that course, beside its own size."""
HIDDEN_LIKENESS = 0.65
"""Of the colours of a mover that turns up where it is expected."""

# One that turns up elsewhere must match in its patches too. Tuned on DAVIS objects that come back,
# against the cars of CDnet's highway and the people of OpenCV's vtest.avi.
LEAST_RETURN_AREA = 150
"""Working pixels. Less than about one patch cannot match clearly."""
LEAST_RETURN_LIKENESS, LEAST_GAIN = 0.85, 0.08
"""Of its colours and of its patches."""
LIKENESS_WEIGHT, LEAST_TOTAL = 8.0, 7.75
"""The two must also add up to this..."""
EXIT_BONUS, EXIT_REACH = 0.4, 3.0
"""...with a bonus within so many of its sizes from where it was last seen."""
RIVALS, LEAST_RIVAL_GAIN = 4, 0.12
"""It must also match better than the other objects whose colours are most alike."""


def returned(newcomer: Mover, known: Sequence[Mover]) -> Mover | None:
    """The one of the `known` objects that `newcomer` is, if any."""
    lost = [each for each in known if each.unseen >= newcomer.age]
    alike = {each: likeness(newcomer.palette, each.palette) for each in lost}
    hidden = [
        each for each in lost if alike[each] >= HIDDEN_LIKENESS and _on_course(newcomer, each)
    ]
    return max(hidden, key=alike.__getitem__) if hidden else _recognised(newcomer, lost, known)


def _recognised(newcomer: Mover, lost: Sequence[Mover], known: Sequence[Mover]) -> Mover | None:
    if not lost or newcomer.last.area < LEAST_RETURN_AREA:
        return None
    look = newcomer.last.look
    alike = {each: each.album.likeness(look) for each in known}
    best = max(lost, key=alike.__getitem__)
    if alike[best] < LEAST_RETURN_LIKENESS:
        return None
    # What has turned round to come back is mirrored.
    match = max((Match(side, best.album) for side in (look, look.mirrored())), key=lambda m: m.gain)
    at_exit = np.hypot(*(newcomer.centre - best.last.centre)) <= EXIT_REACH * best.size
    total = LIKENESS_WEIGHT * alike[best] + match.gain + EXIT_BONUS * at_exit
    if match.gain < LEAST_GAIN or total < LEAST_TOTAL:
        return None
    others = [each for each in known if each is not best and alike[each] > 0]
    rivals = [each.album for each in sorted(others, key=alike.__getitem__)[-RIVALS:]]
    return None if rivals and match.gain_over(rivals) < LEAST_RIVAL_GAIN else best


def _on_course(newcomer: Mover, mover: Mover) -> bool:
    way = float(np.linalg.norm(mover.velocity)) * mover.unseen
    miss = float(np.linalg.norm(newcomer.centre - mover.centre))
    hidden_for = mover.unseen - newcomer.age
    return hidden_for <= HIDDEN_FRAMES and miss <= mover.size + COURSE_DRIFT * way
