"""Deciding whether a new mover is one that was lost."""

from collections.abc import Iterable

import numpy as np

from vseg.objects.mover import Mover
from vseg.objects.palette import likeness

HIDDEN_FRAMES = 40
"""For this long a mover may be hidden and still be expected on its old course."""
COURSE_DRIFT = 0.5
"""The share of the way since then by which it may be off that course, beside its own size."""
HIDDEN_LIKENESS = 0.65
"""Of the colours of a mover that turns up where it is expected."""
RETURN_LIKENESS = 0.93
"""Of the colours of one that turns up anywhere."""


def returned(newcomer: Mover, lost: Iterable[Mover]) -> Mover | None:
    """The one of `lost` that `newcomer` is, if any."""
    matches = []
    for mover in lost:
        if mover.unseen >= newcomer.frames + newcomer.unseen:  # Never both in view.
            alike = likeness(newcomer.palette, mover.palette)
            if alike >= (HIDDEN_LIKENESS if _on_course(newcomer, mover) else RETURN_LIKENESS):
                matches.append((alike, mover))
    return max(matches, key=lambda match: match[0])[1] if matches else None


def _on_course(newcomer: Mover, mover: Mover) -> bool:
    way = float(np.linalg.norm(mover.velocity)) * mover.unseen
    miss = float(np.linalg.norm(newcomer.centre - mover.centre))
    hidden_for = mover.unseen - newcomer.frames
    return hidden_for <= HIDDEN_FRAMES and miss <= mover.size + COURSE_DRIFT * way
