"""Ever smaller copies of an image, so that a large region costs no more than a small one."""

import math

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.motion.camera import Homography

LARGEST_AREA = 150_000  # Pixels of a region at the level at which it is analysed.


def level_for(shape: tuple[int, ...]) -> int:
    """How often to halve a region. A thin one keeps a few pixels across."""
    by_area = math.ceil(math.log(shape[0] * shape[1] / LARGEST_AREA, 4))
    return max(min(by_area, min(shape[:2]).bit_length() - 3), 0)


def reducing(level: int) -> Homography:
    """From an image's pixels to those of a level."""
    scale = 0.5**level
    return np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])


class Pyramid:
    """Levels are made when they are first asked for. An odd side is rounded up."""

    def __init__(self, image: Pixels) -> None:
        self._levels = {0: image}

    def __getitem__(self, level: int) -> Pixels:
        if level not in self._levels:
            image = self[level - 1]
            below, beside = (side % 2 for side in image.shape[:2])
            if below or beside:
                image = np.asarray(
                    cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE)
                )
            half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels[level] = np.asarray(half, np.uint8)
        return self._levels[level]
