"""Whether two movers are parts of one object."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from vseg.objects.geometry import gap
from vseg.objects.mover import Mover

APART_REACH = 0.3
"""Two movers are strangers for good once they are this share of the larger's size apart..."""
APART_DRIFT = 0.6
"""...or have slid this share of it past each other, which a limb cannot."""

ALIKE_SPEED = 0.3
"""Touching movers are one if their velocities differ by less than this, in pixels a frame..."""
ALIKE_SPEED_SHARE = 0.3
"""...plus this share of the body's speed..."""
ALIKE_SIZE_SHARE = 0.015
"""...plus this share of its size."""
FRAGMENT_SHARE, FRAGMENT_FRAMES = 0.2, 12
"""A mover below this share of the area of one that it touches, and no older, is a part of it."""


def mark_strangers(in_view: Mapping[int, Mover]) -> None:
    """Note which of this frame's movers have shown that they are different objects."""
    for (key, mover), (other_key, other) in combinations(sorted(in_view.items()), 2):
        if key in other.strangers:
            continue
        drift = other.drifts[key] = other.drifts.get(key, 0) + other.velocity - mover.velocity
        size = max(mover.size, other.size)
        apart = gap(mover.last.box, other.last.box) > APART_REACH * size
        if apart or np.hypot(*drift) > APART_DRIFT * size:
            mover.strangers.add(other_key)
            other.strangers.add(key)


def belongs(part: Mover, body: Mover) -> bool:
    """Whether `part`, which touches the larger `body` and is no stranger to it, is a part of it."""
    is_small = part.full_area < FRAGMENT_SHARE * body.full_area
    if is_small and part.frames <= FRAGMENT_FRAMES and not part.parted:
        return True
    allowed = ALIKE_SPEED_SHARE * np.hypot(*body.velocity) + ALIKE_SIZE_SHARE * body.size
    return bool(np.hypot(*(part.velocity - body.velocity)) < ALIKE_SPEED + allowed)
