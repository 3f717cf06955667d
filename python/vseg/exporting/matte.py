"""Turn a hard mask into a soft alpha that follows the image's edges.

Near its edge, a pixel is taken as a blend of the object's and the background's colours nearby.
Its place on the line between the two is its alpha, as far as the two are distinct and plain.
"""

import cv2
import numpy as np

from vseg.arrays import Field, Mask, Pixels
from vseg.windows import window_around

BAND = 2  # Pixels on either side of the mask's edge in which alpha may be soft.
REFERENCE_SIDE = 480  # Pixels. The band grows with frames whose shorter side is longer.
CONTRAST = 15.0  # RGB distance at which the colours count as much as the mask's own shape.
TEXTURE_DOUBT = 12.0  # On a textured side, one pixel's colour says little; this keeps edges smooth.
UNSURE_WEIGHT = 0.01  # Lets a thin part, which is all edge, still have a colour.
ALPHA_NOISE = 0.08  # Texture moves alpha about this far from 0 and 1.


def cut_out(image: Pixels, mask: Mask) -> Pixels:
    """(H, W, 4) RGBA with straight alpha. Clear pixels are black: they hide nothing."""
    result = np.zeros((*mask.shape, 4), np.uint8)
    if mask.any():
        band = round(BAND * max(1, min(mask.shape) / REFERENCE_SIDE))
        window = window_around(mask, 4 * band)
        result[window] = _cut_out_window(image[window], mask[window], band)
    return result


def _cut_out_window(image: Pixels, mask: Mask, band: int) -> Pixels:
    colours, shape = image.astype(np.float32), mask.astype(np.float32)
    square = np.ones((2 * band + 1,) * 2, np.uint8)
    inside, outside = cv2.erode(shape, square) > 0, cv2.dilate(shape, square) == 0
    edge = ~(inside | outside)
    front, front_variance = _colour_nearby(colours, inside + UNSURE_WEIGHT * shape, edge, band)
    back, back_variance = _colour_nearby(colours, outside + UNSURE_WEIGHT * (1 - shape), edge, band)

    span = front - back
    contrast = np.square(span).sum(axis=1)
    feathered = cv2.GaussianBlur(shape, (0, 0), band / 3)[edge]
    explained = ((colours[edge] - back) * span).sum(axis=1)
    doubt = CONTRAST**2 + TEXTURE_DOUBT * (front_variance + back_variance)
    cover = (explained + doubt * feathered) / (contrast + doubt)
    # A patch of the other side's colour must not punch a hole beside the edge.
    closeness = cv2.GaussianBlur(shape, (0, 0), band * 0.75)[edge]
    cover = cover.clip(3 * closeness - 2, 3 * closeness)
    alpha = ((cover - ALPHA_NOISE) / (1 - 2 * ALPHA_NOISE)).clip(0, 1)[:, None]

    result = np.dstack([image, np.full(mask.shape, 255, np.uint8)])
    unmixed = colours[edge] + (1 - alpha) * span  # Takes the background's tint out of the fringe.
    result[edge] = np.hstack([unmixed, 255 * alpha]).round().clip(0, 255)
    result[outside | (result[..., 3] == 0)] = 0
    return result


def _colour_nearby(colours: Field, weights: Field, where: Mask, band: int) -> tuple[Field, Field]:
    """The weighted (N, 3) mean and (N,) variance of the colours around the pixels `where`."""
    window, weights = (4 * band + 3,) * 2, weights.astype(np.float32)
    moments = np.dstack([colours, np.square(colours).sum(axis=2)]) * weights[..., None]
    means = cv2.blur(moments, window)[where] / cv2.blur(weights, window)[where][:, None]
    colour = np.asarray(means[:, :3], np.float32)
    return colour, np.maximum(means[:, 3] - np.square(colour).sum(axis=1), 0)
