"""Turn a hard mask into a soft alpha that follows the image's edges."""

import cv2
import numpy as np

from vseg._core.rendering import unmix_edge
from vseg.arrays import Mask, Pixels

BAND = 2  # Pixels on either side of the mask's edge in which alpha may be soft.
REFERENCE_SIDE = 480  # Pixels. The band grows with frames whose shorter side is longer.


def cut_out(image: Pixels, mask: Mask) -> Pixels:
    """(H, W, 4) RGBA with straight alpha. Clear pixels are black: they hide nothing."""
    colours = image.copy()
    alpha = unmix(colours, mask)
    rgba = cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA)
    return np.asarray(cv2.copyTo(cv2.insertChannel(alpha, rgba, 3), alpha), np.uint8)


def unmix(image: Pixels, mask: Mask) -> Pixels:
    """The alpha. In place, the image's fringe loses the background's tint."""
    band = round(BAND * max(1, min(mask.shape) / REFERENCE_SIDE))
    square = np.ones((2 * band + 1,) * 2, np.uint8)
    edge = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, square)
    return unmix_edge(image, mask, edge.view(np.bool_), band)
