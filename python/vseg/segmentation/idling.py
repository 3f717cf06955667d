"""Telling the frames in which nothing happens, which need no analysis."""

from dataclasses import dataclass

import cv2

from vseg.frames import WorkingImage
from vseg.io import SourceFrame
from vseg.motion.activity import ActivityGate, GateOptions
from vseg.segmentation.tuning import IDLING


@dataclass(frozen=True, slots=True, eq=False)
class Idle:
    """A frame that has the objects of the one before it."""

    frame: SourceFrame


class QuietCounter:
    def __init__(self, sensitivity: float) -> None:
        self._gate, self._sensitivity = ActivityGate(GateOptions(), sensitivity), sensitivity
        self._last: WorkingImage | None = None
        self.frames = 0
        """Since anything changed."""

    def observe(self, image: WorkingImage) -> None:
        if is_active := self._has_speck(image):
            self._gate.skip(image.grey)
        else:
            is_active = self._gate.is_active(image.grey)
        self._last, self.frames = image, 0 if is_active else self.frames + 1

    def _has_speck(self, image: WorkingImage) -> bool:
        """The gate averages over several pixels, and sees no colour."""
        if self._last is None:
            return False
        now, before = image.rgb, self._last.rgb
        noise = cv2.norm(now, before, cv2.NORM_L1) / now.size
        bar = (IDLING.speck_levels + 8 * noise) / self._sensitivity
        return cv2.norm(now, before, cv2.NORM_INF) > bar
