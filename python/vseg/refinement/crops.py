"""The part of a frame that the network is shown. A crop spends its pixels on the object."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Mask

Corners: TypeAlias = NDArray[np.float64]
"""The x and y of a box's top left, then of its bottom right."""
Crop: TypeAlias = tuple[slice, slice]

MARGIN = 0.3  # Of the box's longer side.
LEAST_MARGIN = 0.05  # Of the frame's longer side, so that a speck is seen among its surroundings.
SNAP = 32  # Pixels. Edges on a grid keep the crop still while the object merely changes shape.


def mask_corners(mask: Mask) -> Corners:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.array([[left, top], [left + width, top + height]], float)


def origin_of(crop: Crop) -> NDArray[np.float64]:
    return np.array([crop[1].start, crop[0].start], float)


def crop_around(box: Corners, shape: tuple[int, ...], margin: float = MARGIN) -> Crop:
    """It is never empty, even if the box has left the frame."""
    size = np.array([shape[1], shape[0]])
    reach = max(margin * (box[1] - box[0]).max(), LEAST_MARGIN * size.max()) + SNAP / 2
    low, high = box.clip(0, size) + np.array([[-reach], [reach]])
    low, high = (SNAP * np.round(np.array([low, high]) / SNAP)).clip(0, size).astype(int).tolist()
    return slice(low[1], high[1]), slice(low[0], high[0])


def is_cut_off(box: Corners, crop: Crop, shape: tuple[int, ...]) -> bool:
    """Whether the box reaches an edge of the crop beyond which the frame goes on."""
    low, high = origin_of(crop), np.array([crop[1].stop, crop[0].stop])
    beyond = (high < (shape[1], shape[0])) & (box[1] >= high - 1)
    return bool((beyond | ((low > 0) & (box[0] <= low + 1))).any())


def is_at_edge(box: Corners, shape: tuple[int, ...]) -> bool:
    return bool((box[0] <= 1).any() or (box[1] >= (shape[1] - 1, shape[0] - 1)).any())


def pasted(mask: Mask, crop: Crop, shape: tuple[int, ...]) -> Mask:
    whole = np.zeros(shape[:2], bool)
    whole[crop] = mask
    return whole
