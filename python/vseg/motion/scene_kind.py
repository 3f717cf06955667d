"""What kind of scene the recent frames show: a dynamic background, a time-lapse, or neither."""

from collections import deque
from statistics import fmean

import numpy as np

from vseg.motion.config import SceneOptions
from vseg.motion.transitions import Transition


class SceneKind:
    def __init__(self, options: SceneOptions) -> None:
        self._options = options
        self._dynamic: deque[float] = deque(maxlen=options.frames)
        self._changes: deque[float] = deque(maxlen=options.frames)
        self._unlinked: deque[float] = deque(maxlen=options.frames)

    @property
    def dynamic(self) -> float:
        """From 0 to 1: how surely the whole background is water, smoke or the like."""
        if fmean(self._changes or [0]) < self._options.least_change:
            return 0.0
        return float(np.clip(3 * fmean(self._dynamic) - 1, 0, 1))

    @property
    def is_time_lapse(self) -> bool:
        return len(self._unlinked) > 2 and fmean(self._unlinked) > self._options.time_lapse_unlinked

    def note_transition(self, transition: Transition, last: Transition | None) -> None:
        self._changes.append(float(transition.back.background_error.mean()))
        if transition.back.unlinked is not None:
            may_be_lapse = transition.background.speed < 1 and not _blinks(last, transition)
            self._unlinked.append(transition.back.unlinked if may_be_lapse else 0.0)

    def start_shot(self, dynamic: float) -> None:
        """With how dynamic its first frame looks."""
        self._dynamic.clear()
        self._dynamic.append(dynamic)

    def note_frame(self, dynamic: float, into: Transition | None) -> None:
        is_whip = into is not None and into.background.speed > self._options.whip_speed
        self._dynamic.append(0.0 if is_whip else dynamic)


def _blinks(last: Transition | None, now: Transition) -> bool:
    """Flow cannot link a lamp's states either, but the same pixels change each time."""
    if last is None:
        return False
    first, second = last.back.changed, now.back.changed
    return bool(4 * np.count_nonzero(first ^ second) < np.count_nonzero(first & second))
