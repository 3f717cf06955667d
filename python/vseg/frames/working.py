"""The reduced copy of a frame on which all analysis runs."""

import math
from dataclasses import dataclass
from typing import Self, cast

import cv2

from vseg._core.image import to_lab
from vseg.arrays import Pixels
from vseg.frames.presets import Preset
from vseg.threads import serial_opencv

SHORTEST_SIDE = 32
"""Pixels. The motion of the background cannot be fitted in less."""


@dataclass(frozen=True, slots=True, eq=False)
class WorkingImage:
    rgb: Pixels
    lab: Pixels
    """8-bit, as OpenCV scales it."""
    grey: Pixels

    @classmethod
    def of(cls, rgb: Pixels) -> Self:
        return cls(rgb, to_lab(rgb), cast(Pixels, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.grey.shape[0], self.grey.shape[1]


def working_shape(height: int, width: int, preset: Preset) -> tuple[int, int]:
    by_area = math.sqrt(preset.working_area / (height * width))
    scale = min(1.0, by_area if preset.working_height is None else preset.working_height / height)
    return max(round(height * scale), SHORTEST_SIDE), max(round(width * scale), SHORTEST_SIDE)


def to_working_size(image: Pixels, preset: Preset) -> WorkingImage:
    height, width = working_shape(image.shape[0], image.shape[1], preset)
    with serial_opencv():
        return WorkingImage.of(resize(image, height, width))


def resize(image: Pixels, height: int, width: int) -> Pixels:
    # Area averaging is only quick at a whole ratio, so halve with it and interpolate the rest.
    while image.shape[0] >= 2 * height and image.shape[1] >= 2 * width:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * rows, : 2 * columns]
        image = cast(Pixels, cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
    return cast(Pixels, cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR))
