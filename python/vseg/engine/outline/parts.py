"""Which connected parts of a mask belong together."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from vseg.arrays import Field, Labels, Mask
from vseg.engine.extent import Extent
from vseg.engine.fields import grow
from vseg.engine.window import Window

WIDEST_GAP = 0.3  # Radii between the parts of one body, as where a pole stands before it.
SMALLEST_BODY = 0.02  # Of the largest with its id in a key mask; smaller ones are stray marks.
MOST_BODIES = 64  # For one id. Each costs time and memory, and a speckled mask has thousands.

FAMILIAR = 1.2  # The mean familiarity that a part needs if the last mask did not lead to it...
WITHIN_EXTENT = 0.3  # ...and the share of it that must lie in the extent, unless that is lost.
CONTENDER = 0.15  # Of the largest body: the area that another needs to be taken for the object.
LEAST_RETURN = 0.15  # The share of its area that must show for an absent object to be back.
# The familiarity that any part needs, by the visible share. What little is left of a hidden
# object is often on the thing that hides it, and would spread over that.
REMNANT_SHARES, REMNANT_FAMILIARITY = (0.15, 0.55), (0.3, -3.5)


def bodies(mask: Mask) -> Iterator[Mask]:
    """The separate things that a user has given one id. The mask is not empty."""
    groups = _groups(mask, math.sqrt(np.bincount(_components(mask)[mask]).max()))
    areas = np.bincount(groups[mask])
    for id in np.argsort(-areas, kind="stable")[:MOST_BODIES]:
        if areas[id] > SMALLEST_BODY * areas.max():
            yield mask & (groups == id)


def own_parts(
    mask: Mask, carried: Mask, familiarity: Field, window: Window, extent: Extent
) -> Mask:
    """Keep what the last mask leads to or what clearly looks like the object."""
    parts = _components(mask)
    ids = parts[mask]

    def sums(values: Field | Mask) -> np.ndarray:
        return np.bincount(ids, values[mask], minlength=1)

    areas, looks = sums(mask), sums(familiarity)
    familiar = looks > FAMILIAR * areas
    if not extent.lost:
        familiar &= sums(window.between(extent.low, extent.high)) > WITHIN_EXTENT * areas
    least = np.interp(extent.visible, REMNANT_SHARES, REMNANT_FAMILIARITY)
    kept = familiar | ((sums(carried) > 0) & (looks > least * areas))
    if not carried.any() and areas[kept].sum() * window.step.prod() < LEAST_RETURN * extent.area:
        return np.zeros_like(mask)
    return np.asarray(kept.take(parts))


def one_body(mask: Mask, key_log_odds: Field, radius: float) -> Mask:
    """The body that is most like the key frame's, for an object of `radius` samples.

    A look-alike that has touched the object joins its mask; this lets it go as they part.
    """
    groups = _groups(mask, radius)
    if groups.max() < 2:
        return mask
    areas, support = np.bincount(groups[mask]), np.bincount(groups[mask], key_log_odds[mask])
    contenders = np.flatnonzero(areas > CONTENDER * areas.max())
    best = contenders[np.argmax(support[contenders] / areas[contenders])]
    return np.asarray(mask & (groups == best))


def _components(mask: Mask) -> Labels:
    return np.asarray(cv2.connectedComponents(mask.view(np.uint8))[1], np.int32)


def _groups(mask: Mask, radius: float) -> Labels:
    return _components(grow(mask, math.ceil(WIDEST_GAP * radius / 2)))
