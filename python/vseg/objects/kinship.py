"""Whether two movers are parts of one object."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from vseg.objects.mover import Mover
from vseg.windows import gap

APART_REACH = 0.3
"""Two movers are strangers once they have been this share of the larger's size apart."""
INVADER_GROWTH = 3.0
"""One that grows this many times over while it touches another lives off the other's pixels."""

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
    for (key, mover), (other_key, other) in combinations(in_view.items(), 2):
        if key not in other.strangers:
            reach = APART_REACH * max(mover.size, other.size)
            if gap(mover.last.box, other.last.box) > reach:
                mover.strangers.add(other_key)
                other.strangers.add(key)


def belongs(part: Mover, body: Mover, *, strangers: bool) -> bool:
    """Whether `part` is a part of the larger `body`, which it touches."""
    if strangers and max(part.growth, body.growth) < INVADER_GROWTH:
        return False
    is_small = part.full_area < FRAGMENT_SHARE * body.full_area
    if is_small and part.frames <= FRAGMENT_FRAMES and not part.parted:
        return True
    allowed = ALIKE_SPEED_SHARE * np.hypot(*body.velocity) + ALIKE_SIZE_SHARE * body.size
    return bool(np.hypot(*(part.velocity - body.velocity)) < ALIKE_SPEED + allowed)
