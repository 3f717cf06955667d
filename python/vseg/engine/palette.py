"""An object's colours, as a histogram for each of its top, middle and bottom."""

from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Pixels

Palette: TypeAlias = NDArray[np.float32]
"""(BANDS, BINS): the share of the object's pixels in each band and colour bin."""

Bins: TypeAlias = NDArray[np.uint16]
"""A colour bin for each pixel."""

BANDS, SIDE = 3, 8
BINS = SIDE**3
CHROMA_EDGES = (-28, -12, -4, 4, 12, 24, 40)
"""Lab units. Bins are narrow near grey, where most of a scene lies."""

_LEVELS = np.arange(256)
_CHROMA = np.digitize(_LEVELS - 128, CHROMA_EDGES)
_OFFSETS = np.dstack([_LEVELS * SIDE // 256 * SIDE**2, _CHROMA * SIDE, _CHROMA]).astype(np.uint16)


def colour_bins(lab: Pixels) -> Bins:
    return cast(Bins, cv2.transform(cv2.LUT(lab, _OFFSETS), np.ones((1, 3))))


def bands_at(height: Field) -> NDArray[np.intp]:
    """The band of each `height`, which counts deviations down from the object's centre."""
    return (height > -0.5).astype(np.intp) + (height > 0.5)


def palette_of(bins: Bins, bands: NDArray[np.intp] | int = 0) -> Palette:
    counts = np.bincount(bands * BINS + bins, minlength=BANDS * BINS)
    return (counts / max(bins.size, 1)).astype(np.float32).reshape(BANDS, BINS)


def similarity(first: Palette, second: Palette) -> float:
    """Bhattacharyya's coefficient: 1 for equal palettes, 0 for ones with no colour in common."""
    return float(np.sqrt(first * second).sum())


def colour_similarity(first: Palette, second: Palette) -> float:
    """The same wherever the colours lie, for comparing a part with the whole."""
    return similarity(first.sum(axis=0), second.sum(axis=0))
