"""When a detector looks: at the start of a shot, and then as often as the motion calls for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import monotonic

import numpy as np

from vseg.io import SourceFrame
from vseg.io.detections import Detections
from vseg.proposals.context import FrameContext
from vseg.tracking.proposal import Kind
from vseg.tracking.tracker import PredictedTracks
from vseg.windows import window


@dataclass(frozen=True, slots=True, kw_only=True)
class LookOptions:
    busy: float = 0.39
    """Seconds between looks while things enter, cross or are missed, or the camera moves..."""
    calm: float = 1.0
    """...while each mover has a box and is in the clear..."""
    idle: float = 10.0
    """...and while nothing moves."""
    least_area: int = 30
    """Working pixels of motion that count."""
    camera_speed: float = 0.3
    """Working pixels a frame, above which new ground comes into view."""
    pace: float = 0.0
    """Looks are at least so many times their own duration apart."""

    def for_live_use(self) -> "LookOptions":
        """A slow detector then looks less often, and leaves time for the frames in between."""
        return replace(self, pace=2.5)


class LookSchedule:
    """For the frames of one shot, in order."""

    def __init__(self, detector: Callable[[SourceFrame], Detections], options: LookOptions) -> None:
        self._detector, self._options = detector, options
        self._last: float | None = None
        self._least_wait, self._wait = 0.0, options.idle
        """The shortest that a frame since the last look has asked for."""

    def __call__(self, context: FrameContext, predicted: PredictedTracks) -> Detections | None:
        """What the detector finds in this frame, if it is due."""
        frame = context.observation.step.frame
        if self._last is not None:
            self._wait = min(self._wait, self._interval(context, predicted))
            if abs(frame.time - self._last) < max(self._wait, self._least_wait):
                return None
        self._last, self._wait = frame.time, self._options.idle
        began, found = monotonic(), self._detector(frame)
        self._least_wait = self._options.pace * (monotonic() - began)
        return found

    def _interval(self, context: FrameContext, predicted: PredictedTracks) -> float:
        options, before = self._options, context.moment.before
        if before is None or np.abs(before.background[::16, ::16]).mean() > options.camera_speed:
            return options.busy
        boxed = [each for each in predicted.tracks if each.kind is Kind.WHOLE]
        if any(each.misses for each in boxed):
            return options.busy
        moving = context.observation.motion.log_odds > 0
        unexplained = context.foreground & moving
        if np.count_nonzero(unexplained) < options.least_area:
            return options.idle
        for track in boxed:
            box = track.extent.box
            if moving[window(box)].any() and not (track.is_clear and not track.last.cropped):
                return options.busy
            unexplained[window(box, margin=min(box[2:]) // 4)] = False
        is_entering = np.count_nonzero(unexplained) >= options.least_area
        return options.busy if is_entering else options.calm
