"""Find the flat colours that a mask was painted in, through soft edges and JPEG noise."""

from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels, Mask, Pixels

SAME_COLOUR = 40.0  # RGB distance within which two colours of a soft mask are one paint.
NOISE = 60.0  # RGB distance that JPEG ringing stays within.
MIN_FLAT_SHARE = 0.3  # Of a paint's pixels. The shades of a soft edge are hardly ever flat.
MAX_RIPPLE = 16.0  # Levels by which an even area varies from pixel to pixel, once smoothed.
MIN_PAINT_AREA = 12  # Pixels. Fewer are stray colours where two objects meet.
PEAK_QUANTILE = 0.95  # A small soft blob shows its paint at its peak; the very top is ringing.
EDGE_REACH = 4  # Pixels from a paint's solid area within which an edge may belong to it.
MAX_PAINTS = 254  # As many objects as a palette mask holds.
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # JPEG's weights of red, green and blue.
NEIGHBOURS = np.ones((3, 3), np.uint8)

Colours: TypeAlias = NDArray[np.float32]
"""(..., 3) RGB from 0 to 255."""


class Painting(NamedTuple):
    regions: Labels
    """For each pixel, an index into `paints`."""
    paints: Colours
    """(N, 3). The first is the background."""
    exact: bool
    """Whether the picture holds these colours and no others."""


def is_crisp(codes: NDArray[Any]) -> bool:
    """Whether most values other than 0 fill an area, which the shades of an edge do not."""
    values, solid = np.unique(codes), np.unique(codes[_flat(codes)])
    return bool(2 * np.count_nonzero(solid) > np.count_nonzero(values)) or len(values) <= 2


def separate_paints(image: Pixels) -> Painting | None:
    """Split an (H, W, 3) picture by paint. None if it is mostly not paint, as a photo is."""
    codes = _pack(image)
    if is_crisp(codes):
        values = np.unique(codes)
        if len(values) > MAX_PAINTS + 1:
            return None
        regions = np.searchsorted(values, codes).astype(np.int32)
        return _background_first(Painting(regions, _unpack(values), exact=True))
    colours = image.astype(np.float32)
    paints, painted_share = _flat_paints(codes)
    if painted_share < 0.5:
        return None
    ground = _background(paints, _nearest(_border(colours), paints))
    paints = np.roll(paints, -ground, axis=0) if ground is not None else _with_black(paints)
    paints = _with_uneven_paints(colours, paints)
    return Painting(_assign(colours, paints), paints, exact=False)


def is_painted(image: Pixels, inside: Mask) -> bool:
    """Whether the pixels `inside` are flat paint, with nothing hidden outside them."""
    codes = _pack(image)
    flat = _flat(codes)
    paints = np.unique(codes[flat & inside])
    return bool(np.isin(codes[inside], paints).mean() > 0.9 and flat[~inside].mean() > 0.5)


def distance(first: Colours, second: Colours) -> NDArray[np.float32]:
    """Euclidean distance along the last axis."""
    difference = first - second
    return np.asarray(np.sqrt(np.einsum("...c,...c", difference, difference)))


def is_grey(paints: Colours) -> bool:
    """Whether none of the colours has a hue."""
    return bool((np.ptp(paints, axis=-1) < SAME_COLOUR).all())


def _flat_paints(codes: Labels) -> tuple[Colours, float]:
    """The colours that fill areas, and the share of the pixels that have one of them."""
    values, counts = np.unique(codes, return_counts=True)
    flat_counts = np.bincount(np.searchsorted(values, codes[_flat(codes)]), minlength=len(values))
    colours, unclaimed = _unpack(values), np.ones(len(values), bool)
    paints, painted = [], 0
    for index in np.argsort(-flat_counts, kind="stable")[:MAX_PAINTS]:
        if unclaimed[index] and flat_counts[index]:
            alike = unclaimed & (distance(colours, colours[index]) <= SAME_COLOUR)
            if flat_counts[alike].sum() >= MIN_FLAT_SHARE * counts[alike].sum():
                paints.append(colours[index])
                painted += counts[alike].sum()
                unclaimed &= ~alike
    return np.array(paints, np.float32), painted / codes.size


def _with_uneven_paints(colours: Colours, paints: Colours) -> Colours:
    """Add paints until all colours are blends of them: those of noisy areas, then of strokes."""
    smooth = np.asarray(cv2.blur(colours, (3, 3)), np.float32)
    even = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, NEIGHBOURS).max(axis=2) < MAX_RIPPLE
    visible = distance(colours, paints[0]) > NOISE
    for samples in (smooth[even & visible], colours[visible]):
        while len(samples := samples[~_is_blend(samples, paints)]) >= MIN_PAINT_AREA:
            order = np.argsort(distance(samples, paints[0]))
            paints = np.vstack([paints, samples[order[int(PEAK_QUANTILE * len(order))]]])
    return paints


def _is_blend(samples: Colours, paints: Colours) -> Mask:
    """Which of (N, 3) colours lie between two paints. JPEG blurs hue more than brightness."""
    blend = np.zeros(len(samples), bool)
    for start, end in combinations(paints, 2):
        brightness = np.full(3, (end - start) @ LUMA)
        hue = end - start - brightness
        rest = samples - start
        rest_brightness = (rest @ LUMA)[:, None] * np.ones(3)
        miss = _miss(rest_brightness, brightness) + _miss(rest - rest_brightness, hue)
        blend |= np.linalg.norm(miss, axis=1) <= NOISE
    return blend


def _miss(steps: NDArray[Any], full_step: NDArray[Any]) -> NDArray[Any]:
    """What is left of each step after the best share, from 0 to 1, of `full_step`."""
    shares = np.clip(steps @ full_step / max(full_step @ full_step, 1), 0, 1)
    return np.asarray(steps - shares[:, None] * full_step)


def _assign(colours: Colours, paints: Colours) -> Labels:
    """The nearest paint, but an edge stays with the paints beside it, whatever it looks like."""
    nearest = _nearest(colours, paints)
    if len(paints) <= 2:
        return nearest
    solid = np.where(_flat(nearest), nearest, 0)
    reach = np.ones((2 * EDGE_REACH + 1,) * 2, np.uint8)
    regions, best = np.zeros_like(nearest), distance(colours, paints[0])
    reached = np.zeros(nearest.shape, bool)
    for index, paint in enumerate(paints[1:], 1):
        near = cv2.dilate((solid == index).view(np.uint8), reach) > 0
        gap = distance(colours, paint)
        won = near & (gap <= best)
        regions[won], best[won] = index, gap[won]
        reached |= near
    return np.where(reached, regions, nearest)


def _nearest(colours: Colours, paints: Colours) -> Labels:
    nearest, best = np.zeros(colours.shape[:-1], np.int32), distance(colours, paints[0])
    for index, paint in enumerate(paints[1:], 1):
        gap = distance(colours, paint)
        nearest[gap < best] = index
        best = np.minimum(best, gap)
    return nearest


def _background(paints: Colours, border: Labels) -> int | None:
    """Black, or the darkest of greys, or else the colour around the edge. None if all is object."""
    darkest = int(paints.max(axis=1).argmin())
    if paints[darkest].max() < SAME_COLOUR or (len(paints) > 1 and is_grey(paints)):
        return darkest
    return int(np.bincount(border).argmax()) if len(paints) > 1 else None


def _background_first(painting: Painting) -> Painting:
    regions, paints, exact = painting
    ground = _background(paints, _border(regions))
    if ground is None:
        return Painting(regions + 1, _with_black(paints), exact)
    return Painting((regions - ground) % len(paints), np.roll(paints, -ground, axis=0), exact)


def _with_black(paints: Colours) -> Colours:
    return np.vstack([np.zeros(3, np.float32), paints])


def _border(image: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _flat(codes: NDArray[Any]) -> Mask:
    """Pixels that equal their eight neighbours."""
    exact = codes.astype(np.float32)  # Holds all 24 bits of a colour.
    flat: Mask = cv2.morphologyEx(exact, cv2.MORPH_GRADIENT, NEIGHBOURS) == 0
    return flat


def _pack(image: Pixels) -> Labels:
    red, green, blue = np.moveaxis(image.astype(np.int32), -1, 0)
    return np.asarray(red << 16 | green << 8 | blue)


def _unpack(codes: Labels) -> Colours:
    return np.stack([codes >> 16, codes >> 8 & 255, codes & 255], axis=-1).astype(np.float32)
