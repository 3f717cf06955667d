"""An object's colours, as a histogram that ignores where they lie."""

from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Pixels

Palette: TypeAlias = NDArray[np.float32]
"""The share of pixels in each colour bin."""

Bins: TypeAlias = NDArray[np.uint16]
"""(H, W) colour bins."""

SIDE = 8
"""Bins along each Lab axis."""
CHROMA_EDGES = (-28, -12, -4, 4, 12, 24, 40)
"""Lab units. Bins are narrow near grey, where most of a scene lies."""

_LEVELS = np.arange(256)
_CHROMA = np.digitize(_LEVELS - 128, CHROMA_EDGES)
_OFFSETS = np.dstack([_LEVELS * SIDE // 256 * SIDE**2, _CHROMA * SIDE, _CHROMA]).astype(np.uint16)


def colour_bins(lab: Pixels) -> Bins:
    return cast(Bins, cv2.transform(cv2.LUT(lab, _OFFSETS), np.ones((1, 3))))


def palette_of(bins: Bins) -> Palette:
    return (np.bincount(bins, minlength=SIDE**3) / max(bins.size, 1)).astype(np.float32)


def likeness(first: Palette, second: Palette) -> float:
    """Bhattacharyya's coefficient: 1 for equal palettes, 0 for ones with no colour in common."""
    return float(np.sqrt(first * second).sum())
