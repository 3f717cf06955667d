"""Motion that is too slight to show between two frames, as at high frame rates."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

from vseg._core.motion import Comparison
from vseg.arrays import Mask
from vseg.motion.config import MotionConfig
from vseg.motion.steps import Link, Step
from vseg.motion.transitions import Transition, TransitionMeter


class Span(NamedTuple):
    """The last few frames, compared as one step."""

    previous: Comparison
    """That of the span before, if there is one."""
    latest: Comparison
    frames: int
    travel_frames: int
    """For which its travel counts: all, so that a sway stays small, or one if even the longest
    span hardly shows the motion, which would then never get far enough to be an object's."""


class SlowMotionMeter:
    """While all is slow, it compares frames that are far enough apart for the motion to show."""

    def __init__(self, ignored: Mask, config: MotionConfig) -> None:
        self._ignored, self._config = ignored, config
        self._meter: TransitionMeter | None = None
        self._start: Step | None = None
        self._last: Transition | None = None
        self._speeds: list[float] = []
        """Since the span's start."""
        self.is_slow = False

    def measure(self, step: Step, into: Transition | None) -> Span | None:
        """The span that this step ends, if any."""
        options = self._config.slow_motion
        camera, fastest = (into.background.speed, into.back.fastest) if into else (inf, inf)
        self.is_slow = camera < options.camera_speed and fastest < options.plain_step
        if self._start is None or not self.is_slow:
            self._start, self._meter, self._last, self._speeds = step, None, None, []
            return None
        self._speeds.append(max(camera, fastest))
        frames = len(self._speeds)
        is_plain = sum(self._speeds) >= options.plain_step
        if not is_plain and frames < options.longest_span:
            return None
        start, self._start, self._speeds = self._start, step, []
        if self._meter is None:
            self._meter = TransitionMeter(self._ignored, self._config)
            self._meter.measure(start)
        across = self._meter.measure(replace(step, link=Link.between(start.image, step.image)))
        last, self._last = self._last, across
        if across is None:
            return None
        return Span((last or across).back, across.back, frames, frames if is_plain else 1)
