"""The frames that the detector must see for nobody to go uncovered."""

from collections.abc import Iterable

import cv2

from vseg.arrays import Pixels
from vseg.detectors import Detector
from vseg.io import SourceFrame
from vseg.io.detections import Detections
from vseg.rendering.reel import Reel

INTERVAL = 0.33
"""The most seconds between two looks."""
UNCHANGED = 8
"""Levels by which no 3x3 pixels of the reel differ, for a frame to have the last look's boxes."""


def complete_looks(
    detector: Detector, frames: Iterable[SourceFrame], reel: Reel
) -> dict[int, Detections]:
    """By position: the looks that the detector has kept, and more in gaps and around cuts."""
    looks: dict[int, Detections] = {}
    cuts = {len(reel), *(at for at, camera in enumerate(reel.cameras) if camera is None)}
    last = seen = 0
    for position, frame in enumerate(frames):
        is_late = abs(reel.times[position] - reel.times[last]) >= INTERVAL
        is_known = frame.index in (detector.looks or ())
        if is_known or is_late or position in cuts or position + 1 in cuts:
            if is_known or not looks or _differ(reel[seen], reel[position]):
                seen, looks[position] = position, detector(frame)
            last, looks[position] = position, looks[seen]
    return looks


def _differ(first: Pixels, second: Pixels) -> bool:
    return cv2.norm(cv2.blur(first, (3, 3)), cv2.blur(second, (3, 3)), cv2.NORM_INF) > UNCHANGED
