"""What hangs on a mask and moves with it. The network sees stills, and may leave that out."""

from operator import itemgetter

import cv2
import numpy as np

from vseg.arrays import Mask
from vseg.engine import connected_components
from vseg.engine.fields import grow
from vseg.engine.moment import Moment
from vseg.refinement.crops import crop_around, mask_corners, origin_of, pasted
from vseg.refinement.network import Network, Prompt

LEAST_SPEED = 0.5  # Working pixels a frame against the background...
OVER_NOISE = 3  # ...and so many times the background's own residual on top.
SPEED_SHARE = 0.5  # Of the mask's median speed, which a limb has at least.
FRINGE = 0.1  # Of the root of a mask's area: how far its flow bleeds past it.
LEAST_LIMBS, LARGE_LIMBS = 0.1, 0.25  # Of a mask's area.
HELD = 0.85  # The share of a mask that its whole holds.
MOVING, MAYBE_MOVING = 0.9, 0.75  # Of what the whole adds. Taking the second fills wheels.


def lost_share(moment: Moment, mask: Mask, taken: Mask, shrinkage: int) -> float:
    """Of an object whose mask has shrunk by so many pixels, the share that is still there.

    Motion alone would take smoke and shadows for limbs, and shrinking alone whatever hides.
    """
    area = int(np.count_nonzero(mask))
    if not area or shrinkage < LEAST_LIMBS * area:
        return 0.0
    lost = min(_limb_area(_moving_with(moment, mask), area, taken), shrinkage)
    return lost / (area + lost)


def with_limbs(network: Network, moment: Moment, mask: Mask, clicks: Prompt) -> tuple[Mask, bool]:
    """A clicked object and what moves with it, if the network too takes them for one thing.

    Also returns whether a large part was left out in doubt.
    """
    moving, area = _moving_with(moment, mask), int(np.count_nonzero(mask))
    if _limb_area(moving, area, mask) <= LEAST_LIMBS * area:
        return mask, False
    box = mask_corners(moving | mask)
    crop = crop_around(box, mask.shape)
    origin = origin_of(crop)
    prompt = Prompt(corners=box - origin, include=[(x, y) for x, y in clicks.include - origin])
    wholes, in_doubt = [], False
    for answer in network.outline(network.encode(moment.image[crop]), prompt):
        whole = pasted(answer.mask, crop, mask.shape)
        added = moving[whole & ~mask]
        is_excluded = any(whole[int(y), int(x)] for x, y in clicks.exclude)
        if len(added) > LEAST_LIMBS * area and whole[mask].mean() > HELD and not is_excluded:
            in_doubt |= added.mean() > MAYBE_MOVING and len(added) > LARGE_LIMBS * area
            if added.mean() > MOVING:
                wholes.append((answer.quality * np.count_nonzero(whole & moving), whole | mask))
    return (max(wholes, key=itemgetter(0))[1], False) if wholes else (mask, bool(in_doubt))


def _moving_with(moment: Moment, mask: Mask) -> Mask:
    """The pixels that clearly move and are joined to the mask; none if the mask itself rests."""
    small = _resized(mask, moment.small.shape)
    moving = np.full(small.shape, bool(moment.neighbours and small.any()))
    for side in moment.neighbours if small.any() else ():
        speed = np.linalg.norm(side.flow - side.background, axis=2)
        own = float(np.median(speed[small]))
        moving &= (own > LEAST_SPEED + OVER_NOISE * side.noise) & (speed > SPEED_SHARE * own)
    parts = connected_components(moving)
    return _resized(moving & np.isin(parts, parts[small]), mask.shape)


def _limb_area(moving: Mask, area: int, taken: Mask) -> int:
    """Of what is `moving` with a mask of that `area`, the pixels well outside all that is taken."""
    return int(np.count_nonzero(moving & ~grow(taken, max(round(FRINGE * area**0.5), 1))))


def _resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return np.asarray(cv2.resize(255 * mask.view(np.uint8), shape[::-1]) > 127)
