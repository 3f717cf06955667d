"""Motion that is too slight to show between two frames, as at high frame rates."""

from dataclasses import replace

from vseg._core.motion import Comparison
from vseg.arrays import Mask
from vseg.motion.config import MotionConfig
from vseg.motion.steps import Link, Step
from vseg.motion.transitions import Transition, TransitionMeter


class SlowMotionMeter:
    """While all is slow, it measures the clip that a few of the frames make."""

    def __init__(self, ignored: Mask, config: MotionConfig) -> None:
        self._ignored, self._config = ignored, config
        self._meter: TransitionMeter | None = None
        self._start: Step | None = None
        self._last: Transition | None = None
        self.frames = 0
        """For which all has been slow."""

    def measure(self, step: Step, into: Transition | None) -> tuple[Comparison, Comparison] | None:
        """At the end of a span: the last two spans, which little enough has moved between."""
        options = self._config.slow_motion
        if self._start is None or into is None or _top_speed(into) >= options.plain_speed:
            self._start, self._meter, self._last, self.frames = step, None, None, 0
            return None
        self.frames += 1
        if self.frames % options.span:
            return None
        start, self._start = self._start, step
        if self._meter is None:
            self._meter = TransitionMeter(self._ignored, self._config)
            self._meter.measure(start)
        across = self._meter.measure(replace(step, link=Link.between(start.image, step.image)))
        last, self._last = self._last, across
        return None if across is None else ((last or across).back, across.back)


def _top_speed(transition: Transition) -> float:
    return max(transition.back.fastest, transition.background.speed)
