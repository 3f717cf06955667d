"""From a region that moves to the network's outline of one object in it."""

from dataclasses import dataclass, replace

import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.refinement.crops import crop_around, mask_corners, pasted
from vseg.refinement.network import Embedding, MaskPrediction, Network, Prompt
from vseg.refinement.prompting import innermost, overlap, widest

LEAST_QUALITY = 0.7  # Spray, smoke and shadows get outlines too, but the network is unsure of them.
LEAST_OVERLAP = 0.4  # With the motion.
WHOLE = 0.75  # The quality from which the widest answer to a click is a whole thing.
CONTEXT = 0.75  # Of a seed's longer side: the margin in which the rest of its thing is sought.
HELD = 0.9  # The share of a part that its whole holds.
LEAST_PART = 0.25  # Of a group's area: the smallest member, or the least that completing adds.


@dataclass(frozen=True, slots=True, eq=False)
class Seed:
    index: int
    mask: Mask
    merit: float
    """The network's quality times its overlap with the motion."""
    parted: bool
    """Whether it is one member of a group."""


def seed_in(
    network: Network, image: Pixels, index: int, moving: Mask, taken: Mask, may_part: bool
) -> Seed | None:
    """The answer that is most like the `moving` region, less what other objects have `taken`."""
    crop = crop_around(mask_corners(moving), image.shape)
    features, moving, free = network.encode(image[crop]), moving[crop], ~taken[crop]
    click = Prompt(include=[innermost(moving)])
    answers = [
        *network.outline(features, Prompt(corners=mask_corners(moving), include=click.include)),
        *network.outline(features, click),
    ]
    offers = [
        (each.quality * agreement, each)
        for each in answers
        if each.quality >= LEAST_QUALITY
        and (agreement := overlap(each.mask, moving)) >= LEAST_OVERLAP
    ]
    if not offers:
        return None
    merit, best = max(offers, key=lambda offer: offer[0])
    member = _member(network, features, best.mask & free) if may_part else None
    mask = (member or best).mask & free
    return Seed(index, pasted(mask, crop, image.shape), merit, member is not None)


def completed(network: Network, image: Pixels, seed: Seed, taken: Mask) -> Seed:
    """With the rest of its thing, if motion has found only a part, such as a walker's shirt."""
    crop = crop_around(mask_corners(seed.mask), image.shape, CONTEXT)
    part, area = seed.mask[crop], np.count_nonzero(seed.mask)
    answers = network.outline(network.encode(image[crop]), Prompt(include=[innermost(part)]))
    wholes = [
        each.mask & ~taken[crop]
        for each in answers
        if each.quality >= LEAST_QUALITY and np.count_nonzero(each.mask & part) > HELD * area
    ]
    whole = max(wholes, key=np.count_nonzero, default=part)
    is_more = (1 - LEAST_PART) * np.count_nonzero(whole) > area
    return replace(seed, mask=pasted(whole, crop, image.shape)) if is_more else seed


def _member(network: Network, features: Embedding, group: Mask) -> MaskPrediction | None:
    """One of several whole things that make up the mask, if clicks on it find such."""
    members, rest, least = [], group, LEAST_PART * np.count_nonzero(group)
    for _ in range(2):
        answer = widest(network, features, Prompt(include=[innermost(rest)]))
        own = np.count_nonzero(answer.mask & rest)
        if answer.quality < WHOLE or own < max(least, 0.8 * np.count_nonzero(answer.mask)):
            return None
        members.append(answer)
        rest = rest & ~answer.mask
    return members[0]
