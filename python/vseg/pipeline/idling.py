"""The one place that says that a scene is idle, and lets its frames pass without analysis."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from vseg.arrays import Field, Mask, Pixels
from vseg.frames import WorkingImage
from vseg.frames.working import resize
from vseg.io import SourceFrame
from vseg.motion.analysis import ReducedFrame


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class IdleOptions:
    least_change: float = 5.0
    """Grey levels, in a cell: a mean of 6x6 working pixels. Codecs' key frames change less."""
    noise_factor: float = 9.0
    """Times the median change: six standard deviations of the noise."""
    most_noise: float = 20.0
    """Grey levels. A pan, which changes everything, must not pass for noise."""
    light_side: int = 31
    """Cells. A change that is smooth over this width is the light's."""
    least_cells: int = 3
    """The smallest blob that `segment` reports changes more."""
    reference_frames: int = 25
    """Long enough for slow motion to add up, and short for slow light not to."""
    speck_levels: float = 12
    """Above the noise. One pixel that changes by this much is a change too."""
    watched: Mask | None = None
    """Only changes in this part of the picture count. It may have any size."""
    lone_frames: int | None = None
    """A change after more unchanged frames than this, such as a clock's tick, is no activity."""
    starts_asleep: bool = False
    """The first frames are not analysed either, unless they change."""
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
        self._options, self._lookahead = options, lookahead
        self._changes = _ChangeDetector(options, sensitivity) if may_sleep else None
        self._quiet_frames = (lookahead + options.settling_frames) * options.starts_asleep
        self._unchanged_frames = 0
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
        if finish:
            self._wake()  # What is still held is idle.
        return admitted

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
        if self._changes is None:
            return True
        changed, lone_frames = self._changes.push(reduced.image), self._options.lone_frames
        is_lone = lone_frames is not None and self._unchanged_frames > lone_frames
        self._unchanged_frames = 0 if changed else self._unchanged_frames + 1
        return (changed and not is_lone) or not reduced.follows


class _Cells(NamedTuple):
    """A frame at half the working size."""

    levels: Field
    light: Field


class _ChangeDetector:
    """Compares each frame with the last, and with a reference: the last to change, or a recent one.

    It errs toward change. Sensor noise, compression and slow or even changes of light are none;
    a camera that moves, leaves and rain are.
    """

    def __init__(self, options: IdleOptions, sensitivity: float) -> None:
        self._options, self._sensitivity = options, sensitivity
        self._last: WorkingImage | None = None
        self._reference: _Cells | None = None
        """None stands for the last frame, whose cells a busy scene never needs."""
        self._age = 0
        self._watched: Pixels | None = None

    def push(self, image: WorkingImage) -> bool:
        """Whether this next frame has changed. The first has not."""
        options, last, self._last = self._options, self._last, image
        if last is None:
            if options.watched is not None:
                self._watched = resize(255 * options.watched.view(np.uint8), *image.shape)
            return False
        if self._has_speck(image.rgb, last.rgb):
            self._reference, self._age = None, 0
            return True
        now, self._reference = self._cells(image.grey), self._reference or self._cells(last.grey)
        changed, self._age = self._has_patch(now, self._reference), self._age + 1
        if changed or self._age >= options.reference_frames:
            self._reference, self._age = now, 0
        return changed

    def _has_speck(self, rgb: Pixels, last: Pixels) -> bool:
        """Cells average over several pixels, and have no colour."""
        noise = cv2.norm(rgb, last, cv2.NORM_L1) / rgb.size
        bar = (self._options.speck_levels + 8 * noise) / self._sensitivity
        return cv2.norm(rgb, last, cv2.NORM_INF, self._watched) > bar

    def _has_patch(self, now: _Cells, before: _Cells) -> bool:
        options = self._options
        change = np.abs(now.levels - before.levels * now.light / before.light)
        noise = float(np.median(change[::3, ::3]))
        changed = change > max(
            options.least_change / self._sensitivity,
            min(options.noise_factor * noise, options.most_noise),
        )
        if self._watched is not None:
            changed &= resize(self._watched, *changed.shape) > 0
        return bool(np.count_nonzero(changed) >= options.least_cells)

    def _cells(self, grey: Pixels) -> _Cells:
        half = resize(grey, grey.shape[0] // 2, grey.shape[1] // 2)
        levels = np.asarray(cv2.boxFilter(half, cv2.CV_32F, (3, 3)), np.float32) + 1
        side = self._options.light_side
        return _Cells(levels, np.asarray(cv2.blur(levels, (side, side)), np.float32))
