"""Confine work to the part of a frame that matters."""

import cv2
import numpy as np

from vseg.arrays import Mask


def window_around(mask: Mask, margin: int) -> tuple[slice, slice]:
    """The rows and columns of the mask's bounding box, grown by `margin` pixels."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.s_[
        max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin
    ]
