"""Replace the objects of one frame, and their shadows, by the ground behind them."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.rendering import blend, grown
from vseg.arrays import Field, Mask, Pixels
from vseg.rendering.covers import Cover, combined
from vseg.rendering.filling import inpainted
from vseg.rendering.ground import PlateFiller, Surround
from vseg.rendering.pyramid import Pyramid, level_for
from vseg.windows import window, window_around

SURROUND = 0.6  # Of a hole's longer side: the ground that plates are fitted to, and shadows lie on.
SHADOW_CONTRAST = 10  # Grey levels, above three times what noise and misalignment leave.
SHADOW_BLUR = 5  # Pixels.
SHADOW_EDGE = 4  # Pixels of margin, and as many of feather, for the penumbra.

Outline: TypeAlias = NDArray[np.int32]


def erased(
    image: Pixels,
    chosen: list[Cover],
    staying: list[Cover],
    find_ground: Callable[[Surround], PlateFiller],
    *,
    with_shadows: bool,
) -> Pixels:
    result, opacity = image.copy(), combined(chosen, image.shape)
    images, taken = Pyramid(image), Pyramid(_covered(opacity))
    others = Pyramid(_covered(combined(staying, image.shape)))
    for contour in cv2.findContours(taken[0], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        outline = np.asarray(contour, np.int32)
        surround = _surround(outline, images, taken, others)
        ground = find_ground(surround)
        shadows = _shadows(ground) if with_shadows else np.zeros_like(surround.hole)
        _fill(result, opacity, outline, ground, shadows)
    return result


def _surround(outline: Outline, images: Pyramid, taken: Pyramid, others: Pyramid) -> Surround:
    left, top, width, height = cv2.boundingRect(outline)
    around = window((left, top, width, height), round(SURROUND * max(width, height)))
    level = level_for(taken[0][around].shape)
    part = tuple(slice(each.start >> level, ((each.stop - 1) >> level) + 1) for each in around)
    corner = part[1].start, part[0].start
    holes, staying = taken[level][part] > 0, others[level][part] > 0
    hole = holes & _inside(outline >> level, corner, holes.shape)
    return Surround(level, corner, images[level][part].copy(), hole, staying, ~(holes | staying))


def _shadows(ground: PlateFiller) -> Mask:
    """What differs from the ground and touches this object alone: shadows, and missed parts."""
    surround = ground.surround
    side, comparable = max(SHADOW_BLUR >> surround.level, 3), surround.clear & ground.known
    grey = cv2.cvtColor(cv2.absdiff(surround.image, ground.picture), cv2.COLOR_RGB2GRAY)
    difference = cv2.blur(grey, (side, side))
    counts = cv2.calcHist([difference], [0], comparable.view(np.uint8), [256], (0, 256)).cumsum()
    median = int(counts.searchsorted(counts[-1] / 2))
    differs = comparable & (difference > SHADOW_CONTRAST + 3 * median)
    count, numbers = cv2.connectedComponents(differs.view(np.uint8))
    parts, attached = np.asarray(numbers, np.int32), np.zeros(count, bool)
    for neighbour, verdict in ((surround.hole, True), (surround.staying, False)):
        beside = cv2.dilate(neighbour.view(np.uint8), np.ones((3, 3))).view(np.bool_)
        attached[parts[beside & differs]] = verdict
    return attached.take(parts)


def _fill(
    image: Pixels, opacity: Field, outline: Outline, ground: PlateFiller, shadows: Mask
) -> None:
    """Lay the ground over one hole and its shadows, at the frame's own size."""
    surround = ground.surround
    scale = 1 << surround.level
    near = window_around(surround.hole | shadows, math.ceil(2 * SHADOW_EDGE / scale) + 1)
    (x, y), (rows, columns) = surround.corner, shadows[near].shape
    corner = scale * (x + near[1].start), scale * (y + near[0].start)
    place = window((*corner, scale * columns, scale * rows))
    filling = image[place].copy()
    height, width = filling.shape[:2]

    def enlarged(small: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(cv2.resize(small[near], None, fx=scale, fy=scale))[:height, :width]

    share = opacity[place] * _inside(outline, corner, (height, width))
    opaque = share >= 1
    if shadows.any():
        edge = SHADOW_EDGE / scale
        np.maximum(share, enlarged(grown(shadows, edge, edge)), out=share)
    missing = share > 0
    ground.fill(filling, missing, corner)
    if (unseen := missing & opaque).any():
        guess = inpainted(ground.picture, surround.hole & ~ground.known)
        cv2.copyTo(enlarged(guess), unseen.view(np.uint8), filling)
    blend(image, filling, share, *corner)


def _covered(opacity: Field) -> Pixels:
    return 255 * (opacity > 0).view(np.uint8)


def _inside(outline: Outline, corner: tuple[int, int], shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, np.uint8)
    cv2.fillPoly(mask, [outline], 1, offset=(-corner[0], -corner[1]))
    return mask.view(np.bool_)
