"""The one place that says that a scene is idle, and lets its frames pass without analysis."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import cv2

from vseg.frames import WorkingImage
from vseg.io import SourceFrame
from vseg.motion.activity import ActivityGate, GateOptions
from vseg.motion.analysis import ReducedFrame


@dataclass(frozen=True, slots=True, kw_only=True)
class IdleOptions:
    change: GateOptions = field(default_factory=GateOptions)
    speck_levels: float = 12
    """Above the noise. One pixel that changes by this much is activity too."""
    settling_frames: int = 12
    """Quiet frames that are decided before the pipeline sleeps."""
    held_frames: int = 6
    """Those before the first change that it analyses when it wakes."""
    refresh_period: int = 25
    """It analyses one frame in so many while it sleeps, for the plate to follow the light."""


class IdleGate:
    """Each frame leaves once and in order: by `release` when it is analysed, or else by `idle`.

    Idle frames are alike, so those before and after a sleep are analysed as consecutive.
    """

    def __init__(
        self, options: IdleOptions, sensitivity: float, lookahead: int, *, may_sleep: bool
    ) -> None:
        self._options, self._sensitivity, self._lookahead = options, sensitivity, lookahead
        self._activity = ActivityGate(options.change, sensitivity) if may_sleep else None
        self._last: WorkingImage | None = None
        self._quiet_frames = 0
        self._owed: deque[SourceFrame] = deque()
        self._held: deque[ReducedFrame] = deque()
        """The newest idle frames, which may hold the faint beginning of something."""

    @property
    def asleep(self) -> bool:
        return self._slept > 0

    def admit(self, frames: Iterable[ReducedFrame], *, finish: bool) -> list[ReducedFrame]:
        """Those that are to be analysed."""
        admitted = []
        for each in frames:
            self._quiet_frames = 0 if self._is_active(each) else self._quiet_frames + 1
            self._held.append(each)
            if not self.asleep:
                admitted += self._wake()
            elif len(self._held) > min(self._lookahead, self._options.held_frames):
                self._owed.append((oldest := self._held.popleft()).frame)
                admitted += [] if self._slept % self._options.refresh_period else [oldest]
        return admitted + self._wake() if finish else admitted

    def release(self, frame: SourceFrame) -> bool:
        """Whether an analysed frame is still wanted. It is not if it has left as idle."""
        is_next = bool(self._owed) and self._owed[0].index == frame.index
        if is_next:
            self._owed.popleft()
        return is_next

    def idle(self) -> Iterator[SourceFrame]:
        """The frames that have the objects of the one before them."""
        while self.asleep and self._owed:
            yield self._owed.popleft()

    @property
    def _slept(self) -> int:
        return self._quiet_frames - self._lookahead - self._options.settling_frames

    def _wake(self) -> list[ReducedFrame]:
        frames, self._held = list(self._held), deque()
        self._owed.extend(each.frame for each in frames)
        return frames

    def _is_active(self, reduced: ReducedFrame) -> bool:
        image, last, self._last = reduced.image, self._last, reduced.image
        if self._activity is None:
            return True
        if last is not None and (not reduced.follows or self._has_speck(image, last)):
            self._activity.skip(image.grey)
            return True
        return self._activity.is_active(image.grey)

    def _has_speck(self, image: WorkingImage, last: WorkingImage) -> bool:
        """The activity gate averages over several pixels, and sees no colour."""
        noise = cv2.norm(image.rgb, last.rgb, cv2.NORM_L1) / image.rgb.size
        bar = (self._options.speck_levels + 8 * noise) / self._sensitivity
        return cv2.norm(image.rgb, last.rgb, cv2.NORM_INF) > bar
