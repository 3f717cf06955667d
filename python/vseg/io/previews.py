"""Fewer and smaller frames, for a quick look through a long clip."""

import math
from dataclasses import replace

import numpy as np

from vseg.io.clip import SourceFrame

EARLY = 0.05  # Share of a period by which a frame may be early, as rounded timestamps are.


class Thinning:
    """Told the time of each frame in turn, it says which to keep for `rate` frames a second."""

    def __init__(self, rate: float) -> None:
        self._period, self._due = 1 / rate, -math.inf

    def __call__(self, time: float) -> bool:
        if time < self._due - EARLY * self._period:
            return False
        on_time = time < self._due + self._period
        self._due = (self._due if on_time else time) + self._period
        return True


def scale_for(width: float, height: float, area: int | None) -> float:
    """The factor, 1 at most, that brings a picture down to `area` pixels."""
    return 1.0 if area is None else min(1.0, math.sqrt(area / (width * height)))


def shrunk(frame: SourceFrame, area: int) -> SourceFrame:
    import cv2

    height, width = frame.image.shape[:2]
    scale = scale_for(width, height, area)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    image = cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA)
    return replace(frame, image=np.asarray(image, np.uint8))
