"""Which connected parts of a mask belong together."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from vseg.arrays import Field, Labels, Mask
from vseg.engine.extent import Extent
from vseg.engine.fields import grow
from vseg.engine.outline.options import PARTS
from vseg.engine.window import Window

SMALLEST_BODY = 0.02  # Of the largest with its id in a key mask; smaller ones are stray marks.
MOST_BODIES = 64  # For one id. Each costs time and memory, and a speckled mask has thousands.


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
    familiar = looks > PARTS.familiar * areas
    if not extent.lost:
        familiar &= sums(window.between(extent.low, extent.high)) > areas / 3
    least = PARTS.remnant_familiarity - 10 * max(extent.visible - PARTS.least_share, 0)
    kept = familiar | ((sums(carried) > 0) & (looks > least * areas))
    if (
        not carried.any()
        and areas[kept].sum() * window.step.prod() < PARTS.least_share * extent.area
    ):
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
    contenders = np.flatnonzero(areas > PARTS.least_share * areas.max())
    best = contenders[np.argmax(support[contenders] / areas[contenders])]
    return np.asarray(mask & (groups == best))


def _components(mask: Mask) -> Labels:
    return np.asarray(cv2.connectedComponents(mask.view(np.uint8))[1], np.int32)


def _groups(mask: Mask, radius: float) -> Labels:
    return _components(grow(mask, math.ceil(PARTS.widest_gap * radius / 2)))
