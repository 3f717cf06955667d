"""From options to a detector that gives checked boxes of the wanted classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from vseg.arrays import Pixels
from vseg.detectors.options import (
    DEFAULT_MODEL,
    ClassesInput,
    DetectorInput,
    Wanted,
    detector_name,
    plain_name,
)
from vseg.errors import VsegError
from vseg.io import SourceFrame
from vseg.io.detections import Detections, as_detections
from vseg.networks.extras import require_extra
from vseg.networks.hub import FILES, Catalogue
from vseg.threads import thread_count

MODELS = Catalogue(
    option="--detector",
    choices="an object detector's name on the hub, or a folder",
    revisions={DEFAULT_MODEL: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"},
    files=(*FILES, "preprocessor_config.json"),
)
NOTHING = Detections(np.empty((0, 4), np.float32), np.empty(0, np.float32))


@dataclass(slots=True)
class Detector:
    function: Callable[[Pixels], Any]
    wanted: Wanted
    looks: dict[int, Detections] | None = None
    """If it is given, it keeps what was found in each frame, and no frame is looked at twice."""

    def __call__(self, frame: SourceFrame) -> Detections:
        if self.looks is None:
            return self._look(frame)
        if frame.index not in self.looks:
            self.looks[frame.index] = self._look(frame)
        return self.looks[frame.index]

    def _look(self, frame: SourceFrame) -> Detections:
        """The function gets a copy, since some draw on their image."""
        image = frame.image.copy()
        found = as_detections(self.function(image), (image.shape[0], image.shape[1]), frame.index)
        if found is None or found.classes is None:
            return found or NOTHING
        if self.wanted.classes and all(map(str.isdecimal, found.classes)):
            _check_numbers(self.wanted)
        kept = np.array([name in self.wanted for name in found.classes])
        names = tuple(compress(found.classes, kept))
        return Detections(found.boxes[kept], found.scores[kept], names)


def load_detector(
    detect: ClassesInput,
    detector: DetectorInput | None = None,
    *,
    device: str | None = None,
    threads: int | None = None,
) -> Detector:
    """Load the detector, downloading its weights on first use.

    Raises:
        VsegError: The extra, the device or the weights are missing, or a class is unknown.
    """
    wanted = Wanted.of(detect)
    if callable(detector):
        function = detector
    else:
        folder = detector_folder(detector)
        from vseg.detectors.pretrained import PretrainedDetector
        from vseg.networks.runtime import device_named

        function = PretrainedDetector(folder, device_named(device), thread_count(threads))
    if classes := getattr(function, "classes", None):
        _check_known(wanted, classes, detector_name(detector))
    return Detector(function, wanted)


def detector_folder(detector: DetectorInput | None) -> Path:
    """The model's folder, which is downloaded if need be."""
    require_extra("detect", "the detector")
    return MODELS.folder(detector_name(detector))


def _check_known(wanted: Wanted, classes: Sequence[str], detector: str) -> None:
    known = sorted({plain_name(str(each)) for each in classes})
    for name in wanted.classes:
        if name not in known:
            nearest = get_close_matches(name, known, n=4, cutoff=0.5)
            hint = "the nearest are" if nearest else "it knows"
            raise VsegError(
                f"{detector} has no class {name!r}; {hint} {', '.join(nearest or known)}"
            )


def _check_numbers(wanted: Wanted) -> None:
    """Or else nothing would ever be found, and without a word."""
    if not any(map(str.isdecimal, wanted.classes)):
        raise VsegError(
            f"the detector gives its classes as numbers, so none is {wanted.classes[0]!r}; "
            "ask for numbers or for 'all', or have it give names"
        )
