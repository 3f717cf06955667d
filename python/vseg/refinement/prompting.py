"""From clicks, strokes or a box on one frame to a mask."""

from collections.abc import Sequence

import cv2
import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.engine import connected_components
from vseg.refinement.crops import Corners, crop_around, mask_corners, origin_of, pasted
from vseg.refinement.network import XY, Embedding, MaskPrediction, Network, Prompt
from vseg.windows import Box, window

LENIENT = -2.0  # Log-odds. A click leaves the far parts of a thing in doubt, and they are wanted.
MOST_SHARE = 0.5  # Of the image. More, if the network is in doubt, is the ground.
STROKE_POINTS = 6  # Clicks that stand for an object's strokes.
ZOOMS = 2  # Times that a clicked object's crop is drawn anew around what has been found.
DECISIVENESS = 8  # The power of an answer's merit by which it is weighed.


def outline_clicks(
    network: Network,
    features: Embedding,
    include: Sequence[XY],
    exclude: Sequence[XY] = (),
    previous: Mask | None = None,
) -> Mask:
    """The whole object under the clicks, or `previous` as they correct it.

    Args:
        network: From `load_network`.
        features: From `network.encode(image)`. Keep them while clicks on that image come in.
        include: The x and y of clicks on the object.
        exclude: Those of clicks on what must stay out.
        previous: The object's mask so far, if it has one.
    """
    if previous is not None and previous.any():
        prompt = Prompt(include=include, exclude=exclude, rough=previous)
        answers = network.outline(features, prompt)
        return max(
            answers, key=lambda each: (_obeyed(each.mask, prompt), overlap(each.mask, previous))
        ).mask
    prompt = Prompt(include=include, exclude=exclude)
    return _within(network, features, prompt, _extent(network, features, prompt))


def mask_from_clicks(
    network: Network, image: Pixels, include: Sequence[XY], exclude: Sequence[XY] = ()
) -> Mask:
    """`outline_clicks` with a closer look, which costs more encodings."""
    features = network.encode(image)
    extent = _extent(network, features, Prompt(include=include))
    # A far click tells the network nothing, and makes it shrink from the object's ends.
    exclude = [point for point in exclude if _holds(extent, point)]
    if exclude:
        extent = _extent(network, features, Prompt(include=include, exclude=exclude))
    for _ in range(ZOOMS):
        crop = crop_around(mask_corners(extent), image.shape)
        x, y = origin_of(crop)
        prompt = Prompt(
            include=[(each[0] - x, each[1] - y) for each in include],
            exclude=[(each[0] - x, each[1] - y) for each in exclude],
        )
        features = network.encode(image[crop])
        extent[crop] |= _extent(network, features, prompt)
    return pasted(_within(network, features, prompt, extent[crop]), crop, image.shape)


def mask_from_strokes(network: Network, image: Pixels, own: Mask, others: Mask) -> Mask:
    """The object under its `own` strokes, and not under the `others`."""
    include, exclude = (_spread_points(each, STROKE_POINTS) for each in (own, others))
    return mask_from_clicks(network, image, include, exclude)


def mask_from_box(network: Network, image: Pixels, tight: Box, hint: Mask) -> Mask:
    """The object that fills a tight box. `hint` is a guess at it from colour and motion."""
    box = np.reshape(tight, (2, 2)).cumsum(axis=0, dtype=float)
    crop = crop_around(box, image.shape)
    features, box = network.encode(image[crop]), box - origin_of(crop)
    answers = network.outline(features, Prompt(corners=box))
    guess = hint[crop]
    if guess.any():
        answers += network.outline(features, Prompt(corners=box, include=[innermost(guess)]))
    # Without the hint, a box around a child on a swing gives the swing's post.
    merits = [
        each.quality * _box_overlap(each.mask, box) * (overlap(each.mask, guess) + 0.01) ** 0.5
        for each in answers
    ]
    mask, inside = np.zeros_like(hint), window(tight)
    mask[inside] = pasted(_blend(answers, merits), crop, image.shape)[inside]
    return mask if mask.any() else hint


def _spread_points(mask: Mask, count: int) -> list[XY]:
    """Up to `count` points of a mask, each as far as can be from those before it."""
    places = np.argwhere(mask)[:, ::-1]
    distances = np.full(len(places), np.inf)
    points: list[XY] = []
    while len(points) < min(count, len(places)):
        x, y = place = places[distances.argmax()]
        points.append((int(x), int(y)))
        distances = np.minimum(distances, np.hypot(*(places - place).T))
    return points


def innermost(mask: Mask) -> XY:
    """The point of a mask that is furthest from its outline."""
    depth = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)
    x, y = cv2.minMaxLoc(depth)[3]
    return x - 1, y - 1


def overlap(first: Mask, second: Mask) -> float:
    """Intersection over union."""
    return int(np.count_nonzero(first & second)) / max(int(np.count_nonzero(first | second)), 1)


def _extent(network: Network, features: Embedding, prompt: Prompt) -> Mask:
    """How far the clicked object may reach. It holds the clicks, so it is never empty."""
    answer = widest(network, features, prompt)
    extent = answer.log_odds > LENIENT
    if extent.mean() > MOST_SHARE:
        extent = answer.mask
    columns, rows = np.array(prompt.include, int).reshape(-1, 2).T
    extent[rows, columns] = True
    parts = connected_components(extent)
    return np.isin(parts, parts[rows, columns])


def _within(network: Network, features: Embedding, clicks: Prompt, extent: Mask) -> Mask:
    """A box says "all of it", which a click cannot."""
    prompt = Prompt(include=clicks.include, exclude=clicks.exclude, corners=mask_corners(extent))
    return widest(network, features, prompt).mask


def widest(network: Network, features: Embedding, prompt: Prompt) -> MaskPrediction:
    """A low quality is usual for the whole of a thing, but with most of the image it is ground."""

    def rank(answer: MaskPrediction) -> tuple[bool, int, float]:
        share = float(answer.mask.mean())
        return share < MOST_SHARE or answer.quality > 0.5, _obeyed(answer.mask, prompt), share

    return max(network.outline(features, prompt), key=rank)


def _obeyed(mask: Mask, prompt: Prompt) -> int:
    """How many clicks the mask agrees with, but for a constant."""
    included = sum(_holds(mask, point) for point in prompt.include)
    return included - sum(_holds(mask, point) for point in prompt.exclude)


def _holds(mask: Mask, point: XY) -> bool:
    x, y = map(int, point)
    return 0 <= y < mask.shape[0] and 0 <= x < mask.shape[1] and bool(mask[y, x])


def _box_overlap(mask: Mask, box: Corners) -> float:
    own = mask_corners(mask)
    both = (np.minimum(own[1], box[1]) - np.maximum(own[0], box[0])).clip(0).prod()
    return float(both / ((own[1] - own[0]).prod() + (box[1] - box[0]).prod() - both))


def _blend(answers: Sequence[MaskPrediction], merits: Sequence[float]) -> Mask:
    weights = np.array(merits) ** DECISIVENESS
    return np.asarray(np.tensordot(weights, [each.log_odds for each in answers], 1) > 0)
