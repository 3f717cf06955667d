"""Pairs of pixels that flow joins, on a grid that is sparse enough for statistics."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Flow

SPACING = 7
"""Pixels. It shares no factor with the blocks of codecs."""


def sample_along(
    image: NDArray[Any], other: NDArray[Any], flow: Flow, interpolation: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Some pixels of `image`, and those of `other` to which `flow` leads them."""
    grid = np.s_[::SPACING, ::SPACING]
    rows, columns = np.indices(flow[grid].shape[:2], np.float32) * SPACING
    maps = columns + flow[grid][..., 0], rows + flow[grid][..., 1]
    return image[grid], cv2.remap(other, *maps, interpolation, borderMode=cv2.BORDER_REPLICATE)
