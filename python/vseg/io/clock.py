"""Tell a recording's pauses from its ordinary steps, by the frames' own times."""

from collections import deque
from collections.abc import Iterable
from statistics import median_low

SHORTEST_PAUSE = 1.0  # Seconds. Across a shorter step, what moved can still be followed.
PAUSE_PERIODS = 4.5  # A time-lapse that drops three frames in a row has not paused.
RECENT_STEPS = 9  # A camera that slows down for good is believed after half as many.


class Clock:
    """Takes the times of a clip's frames in order, forward or backward.

    A pause is a step far longer than the recent ones, as a motion-triggered camera leaves.
    Nothing is known of what happened in it, so no track or path spans one.

    >>> clock = Clock(25)
    >>> [clock.pauses_before(time) for time in (0, 0.04, 600, 600.04)]
    [False, False, True, False]
    """

    def __init__(self, fps: float) -> None:
        """`fps` stands in until the frames have shown their own rate."""
        self._steps = deque([1 / fps], RECENT_STEPS)
        self._time: float | None = None

    @property
    def period(self) -> float:
        """The seconds that a frame has lately lasted."""
        return median_low(self._steps)

    def pauses_before(self, time: float) -> bool:
        """Take the next frame's time, and say whether a pause lies between it and the last."""
        previous, self._time = self._time, time
        if previous is None:
            return False
        step, longest = abs(time - previous), max(SHORTEST_PAUSE, PAUSE_PERIODS * self.period)
        self._steps.append(step)
        return step > longest


def frame_durations(times: Iterable[float], fps: float) -> list[float]:
    """The seconds that each frame stands for: up to the next, or one period before a pause."""
    clock, previous = Clock(fps), 0.0
    durations: list[float] = []
    for time in times:
        if not clock.pauses_before(time) and durations:
            durations[-1] = time - previous
        durations.append(clock.period)
        previous = time
    return durations


def clock_time(seconds: float) -> str:
    """For example "1:02:03.4"."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes // 60}:{minutes % 60:02d}:{tenths / 10:04.1f}"
