"""What hangs on a mask and moves with it. The network sees stills, and may leave that out."""

import math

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
LEAST_LIMBS = 0.1  # Of a mask's area.
HELD = 0.85  # The share of a mask that its whole holds.
MOVING = 0.9  # The share of what the whole adds that must move. With 0.75, wheels are filled.


def moving_with(moment: Moment, mask: Mask) -> Mask:
    """The pixels that clearly move and are joined to the mask; none if the mask itself rests."""
    small = _resized(mask, moment.small.shape)
    moving = np.full(small.shape, bool(moment.neighbours and small.any()))
    for side in moment.neighbours if small.any() else ():
        speed = np.linalg.norm(side.flow - side.background, axis=2)
        own = float(np.median(speed[small]))
        moving &= (own > LEAST_SPEED + OVER_NOISE * side.noise) & (speed > SPEED_SHARE * own)
    parts = connected_components(moving)
    return _resized(moving & np.isin(parts, parts[small]), mask.shape)


def limbs_of(moving: Mask, mask: Mask, taken: Mask) -> Mask:
    """Of what is `moving` with a mask, that which lies well outside all that is `taken`."""
    return moving & ~grow(taken, max(round(FRINGE * math.sqrt(mask.sum())), 1))


def with_limbs(network: Network, moment: Moment, mask: Mask, clicks: Prompt) -> Mask:
    """A clicked object and what moves with it, if the network too takes them for one thing."""
    moving, area = moving_with(moment, mask), np.count_nonzero(mask)
    if np.count_nonzero(limbs_of(moving, mask, mask)) <= LEAST_LIMBS * area:
        return mask
    box = mask_corners(moving | mask)
    crop = crop_around(box, mask.shape)
    origin = origin_of(crop)
    prompt = Prompt(corners=box - origin, include=[(x, y) for x, y in clicks.include - origin])
    answers = network.outline(network.encode(moment.image[crop]), prompt)
    wholes = []
    for answer in answers:
        whole = pasted(answer.mask, crop, mask.shape)
        added = whole & ~mask
        if (
            np.count_nonzero(added) > LEAST_LIMBS * area
            and whole[mask].mean() > HELD
            and moving[added].mean() > MOVING
            and not any(whole[int(y), int(x)] for x, y in clicks.exclude)
        ):
            wholes.append((answer.quality * np.count_nonzero(whole & moving), whole | mask))
    return max(wholes, key=lambda each: each[0], default=(0, mask))[1]


def _resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return np.asarray(cv2.resize(255 * mask.view(np.uint8), shape[::-1]) > 127)
