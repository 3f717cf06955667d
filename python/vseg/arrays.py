"""Names for the kinds of array that stages hand to each other."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""(H, W) grey or (H, W, 3) colour."""

Labels: TypeAlias = NDArray[np.int32]
"""(H, W) object ids; 0 is background."""

Mask: TypeAlias = NDArray[np.bool_]
"""(H, W)."""

Field: TypeAlias = NDArray[np.float32]
"""(H, W) values, such as log-odds."""

Flow: TypeAlias = NDArray[np.float32]
"""(H, W, 2) x and y displacement in pixels."""

Point: TypeAlias = NDArray[np.float64]
"""x and y in pixels of an image whose corner is at 0."""

Palette: TypeAlias = NDArray[np.float32]
"""The share of an object's pixels in each of its top, middle and bottom, and each colour bin."""


def size_of(image: Pixels) -> Point:
    return np.array([image.shape[1], image.shape[0]], float)
