"""A gate that tells idle frames from those worth an optical flow, at a hundredth of its cost."""

from dataclasses import dataclass

import cv2
import numpy as np

from vseg.arrays import Field, Mask, Pixels


@dataclass(frozen=True, slots=True)
class GateOptions:
    least_change: float = 5.0
    """Grey levels, in a mean of 6x6 working pixels. Codecs' key frames change less."""
    noise_factor: float = 9.0
    """Times the median change: six standard deviations of the noise."""
    most_noise: float = 20.0
    """Grey levels. A pan, which changes everything, must not pass for noise."""
    light_side: int = 31
    """Cells. A change that is smooth over this width is the light's."""
    least_cells: int = 3
    """The smallest object that `segment` reports changes more."""
    reference_frames: int = 25
    """Long enough for slow motion to add up, and short for slow light not to."""


class ActivityGate:
    """Compares each frame with a reference: the last active frame, or a recent idle one.

    It errs toward activity. Sensor noise, compression and slow or even changes of light are idle;
    a camera that moves, leaves and rain are not.
    """

    def __init__(
        self, options: GateOptions, sensitivity: float = 1.0, watched: Mask | None = None
    ) -> None:
        """Only the `watched` pixels count, or all."""
        self._options, self._sensitivity = options, sensitivity
        self._watched = None if watched is None else _cells(255 * watched.view(np.uint8)) > 0
        self._reference: Field | None = None
        self._skipped: Pixels | None = None
        self._age = 0
        self.changed: Mask | None = None
        """Where the last frame was active, at half the working size; None if it was idle."""

    def is_active(self, grey: Pixels) -> bool:
        """Take the next frame, at the working size. The first is idle."""
        if self._skipped is not None:
            self._reference, self._skipped, self._age = _cells(self._skipped), None, 0
        cells = _cells(grey)
        self.changed = None if self._reference is None else self._changes(cells, self._reference)
        active = self.changed is not None
        self._age += 1
        if active or self._reference is None or self._age >= self._options.reference_frames:
            self._reference, self._age = cells, 0
        return active

    def skip(self, grey: Pixels) -> None:
        """Take a frame that is known to be active, at no cost."""
        self._skipped = grey

    def _changes(self, cells: Field, reference: Field) -> Mask | None:
        options = self._options
        light = [
            cv2.blur(each, (options.light_side, options.light_side)) + 1
            for each in (cells, reference)
        ]
        change = np.abs(cells + 1 - (reference + 1) * light[0] / light[1])
        noise = float(np.median(change[::3, ::3]))
        changed = change > max(
            options.least_change / self._sensitivity,
            min(options.noise_factor * noise, options.most_noise),
        )
        if self._watched is not None:
            changed &= self._watched
        return changed if np.count_nonzero(changed) >= options.least_cells else None


def _cells(grey: Pixels) -> Field:
    half = cv2.resize(
        grey, (grey.shape[1] // 2 or 1, grey.shape[0] // 2 or 1), interpolation=cv2.INTER_AREA
    )
    return np.asarray(cv2.boxFilter(half, cv2.CV_32F, (3, 3)), np.float32)
