"""Choosing the working size: the preset's, or a finer one if all that moves is tiny."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vseg._core.labelling import connected_components, measure_regions
from vseg.arrays import Pixels
from vseg.frames import Preset, to_working_size
from vseg.frames.working import resize, working_shape
from vseg.io import Clock, SourceFrame
from vseg.motion.analysis import ReducedFrame
from vseg.threads import serial_opencv
from vseg.windows import window

PROBE_ZOOM = 2
"""The first frames are compared at this many times the preset's size."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ScaleOptions:
    frames: int = 8
    """From the start, look-ahead permitting."""
    least_change: float = 16.0
    """Grey levels."""
    least_movers: int = 6
    """Of patches that change. A mover makes two, and one or two tiny movers are just specks."""
    most_share: float = 0.01
    """Of the picture. More change is the camera's, the weather's or that of large objects."""
    wanted_area: float = 24.0
    """Working pixels in the upper quartile of the patches."""
    most_zoom: float = 3.0


class Reducer:
    """Brings frames to the working size, which the first few of them decide."""

    def __init__(self, preset: Preset, fps: float, lookahead: int, options: ScaleOptions) -> None:
        self._preset, self._options, self._clock = preset, options, Clock(fps)
        self._wanted = 0 if preset.working_height else min(options.frames, lookahead + 1)
        self._held: list[SourceFrame] = []
        self.zoom = 1.0
        """Of the working size over the preset's, for the sake of tiny objects."""

    def push(self, frame: SourceFrame | None) -> list[ReducedFrame]:
        """Take the next frame, or None at the end."""
        self._held += [] if frame is None else [frame]
        if frame is not None and len(self._held) < self._wanted:
            return []
        if self._wanted and len(self._held) > 1:
            with serial_opencv():
                self.zoom = _zoom([each.image for each in self._held], self._preset, self._options)
            area = round(self.zoom**2 * self._preset.working_area)
            self._preset = replace(self._preset, working_area=area)
        frames, self._held, self._wanted = self._held, [], 0
        return [
            ReducedFrame(
                each,
                to_working_size(each.image, self._preset),
                not self._clock.pauses_before(each.time),
            )
            for each in frames
        ]


def _zoom(images: Sequence[Pixels], preset: Preset, options: ScaleOptions) -> float:
    rows, columns = images[0].shape[:2]
    height, width = (PROBE_ZOOM * side for side in working_shape(rows, columns, preset))
    if height > rows:
        return 1
    first, second, last = (
        cv2.cvtColor(resize(images[at], height, width), cv2.COLOR_RGB2GRAY) for at in (0, 1, -1)
    )
    change = cv2.absdiff(first, last)
    changed = change > options.least_change
    # Snow has changed as much after one frame as after many.
    at_once = np.count_nonzero(cv2.absdiff(first, second) > options.least_change)
    is_fast = len(images) > 2 and at_once > 0.8 * changed.sum()
    if is_fast or changed.mean() > options.most_share:
        return 1
    areas, cluttered = [], 0
    for region in measure_regions(connected_components(changed)).values():
        # A small body lies on plain ground, and a swaying leaf among others.
        around = window(region.box, margin=max(region.box[2:]))
        if np.ptp(np.percentile(first[around], (25, 75))) < change[around].max() / 4:
            areas.append(region.area / PROBE_ZOOM**2)
        else:
            cluttered += region.area
    if len(areas) < options.least_movers or cluttered > changed.sum() / 4:
        return 1
    zoom = math.sqrt(options.wanted_area / np.quantile(areas, 0.75))
    return min(max(zoom, 1), options.most_zoom)
