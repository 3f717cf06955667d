"""An object cut out and brought to one size, so that its distance from the camera drops out."""

import math
from dataclasses import dataclass
from typing import Self, cast

import cv2
import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.recognition.features import PixelIndices, Projection, Vectors, tile_centres
from vseg.windows import Box, window_around

SIDE = 64
"""Pixels: the side of a square of the object's area in its crop."""
LONGEST_SIDE = 256
"""Pixels. It bounds the crop of a thin or scattered mask."""
MARGIN = 8
"""Pixels around the object: half a patch."""
STRIDE = 3
"""Pixels between points."""


@dataclass(frozen=True, slots=True, eq=False)
class ObjectCrop:
    lab: Pixels
    points: PixelIndices
    """On the object; at least one."""

    @classmethod
    def of(cls, rgb: Pixels, cover: Pixels) -> Self:
        """From what `crop_object` gives."""
        points = tile_centres(cover.shape, STRIDE).reshape(-1, 2)
        covered = cover[points[:, 1], points[:, 0]]
        lab = cast(Pixels, cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))
        return cls(lab, points[covered >= (int(covered.max()) + 1) // 2])

    def features(self, projection: Projection) -> Vectors:
        return projection.features(self.lab, self.points)


def crop_object(image: Pixels, mask: Mask) -> tuple[Pixels, Pixels]:
    """The surroundings of a mask at a crop's scale, and how far it covers them, up to 255."""
    _, _, width, height = cv2.boundingRect(mask.view(np.uint8))
    scale = min(SIDE / math.sqrt(np.count_nonzero(mask)), LONGEST_SIDE / max(width, height))
    window = window_around(mask, math.ceil(MARGIN / scale))
    return scaled(image[window], scale), scaled(mask[window] * np.uint8(255), scale)


def widest_margin(box: Box) -> int:
    """The most pixels that the crop of any mask within this box takes around it."""
    return math.ceil(MARGIN * max(box[2:]) / SIDE)


def scaled(image: Pixels, scale: float) -> Pixels:
    """Resized by a factor, to no less than one grid square."""
    size = [max(round(side * scale), 2 * STRIDE) for side in (image.shape[1], image.shape[0])]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cast(Pixels, cv2.resize(image, size, interpolation=method))
