"""The default detector with its answers on disk, so that a second run needs no network."""

import hashlib
import time
from functools import cache
from pathlib import Path

import numpy as np

from vseg.arrays import Pixels
from vseg.detectors import Detector, load_detector
from vseg.io.detections import Detections


class CachedDetector:
    def __init__(self, folder: Path) -> None:
        self._folder, self.looks, self._spared = folder, 0, 0.0
        folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, image: Pixels) -> Detections:
        start = time.process_time()
        path = self._folder / f"{hashlib.sha1(image.tobytes()).hexdigest()}.npz"
        if not path.exists():
            detect = _default().function
            before = time.process_time()
            found = detect(image)
            seconds = time.process_time() - before
            np.savez(path, found.boxes, found.scores, np.array(found.classes, str), seconds)
        with np.load(path) as stored:
            boxes, scores, classes, seconds = stored.values()
        self.looks += 1
        self._spared += seconds - (time.process_time() - start)
        return Detections(boxes, scores, tuple(classes.tolist()))

    def clock(self) -> float:
        """The process's CPU seconds, with each look at the time that it first took."""
        return time.process_time() + self._spared


@cache
def _default() -> Detector:
    return load_detector("all", device="cpu", threads=1)
