"""Pooling each pixel's cues along the flow, over the past and a bounded look-ahead."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg._core.motion import CUE_COUNT, MotionOdds, add_along_flow, measure_cues, motion_odds
from vseg.arrays import Mask
from vseg.motion.steps import Step
from vseg.motion.transitions import Transition, TransitionMeter

Cues: TypeAlias = NDArray[np.float32]
"""(H / 2, W / 2, CUE_COUNT)."""

FRAMES_PER_REFRESH = 3
"""The sums over later frames are redone once for this many frames of look-ahead; they age well."""


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """A frame with its evidence of motion."""

    step: Step
    before: Transition | None
    """Into this frame; None at the start of a shot."""
    after: Transition | None
    """Out of this frame; None at the end of a shot."""
    motion: MotionOdds


@dataclass(slots=True, eq=False)
class _Entry:
    step: Step
    before: Transition | None
    after: Transition | None
    cues: Cues
    ahead: Cues
    """The cues of this frame and later ones."""


class EvidenceWindow:
    """Turns steps into observations, `lookahead` frames later (1 or more)."""

    def __init__(self, lookahead: int, sensitivity: float, ignored: Mask) -> None:
        self._lookahead = lookahead
        self._sensitivity = sensitivity
        self._meter = TransitionMeter(ignored)
        self._shape = ignored.shape[0] // 2, ignored.shape[1] // 2
        self._ignored = np.nonzero(ignored[1::2, 1::2])
        self._newest: tuple[Step, Transition | None] | None = None
        self._entries: deque[_Entry] = deque()
        self._fresh = 0  # Entries whose sums ahead will do.
        self._behind: Cues | None = None

    def push(self, step: Step) -> list[Observation]:
        transition = self._meter.measure(step)
        self._complete_newest(transition)
        self._newest = step, transition
        return [self._pop()] if len(self._entries) >= self._lookahead else []

    def finish(self) -> list[Observation]:
        self._complete_newest(None)
        self._newest, self._fresh = None, 0
        return [self._pop() for _ in range(len(self._entries))]

    def _complete_newest(self, after: Transition | None) -> None:
        if self._newest is None:
            return
        step, before = self._newest
        comparisons = [before.back] if before and not before.repeats else []
        comparisons += [after.onward] if after and not after.repeats else []
        if comparisons:
            cues = measure_cues(comparisons[0], comparisons[-1], self._sensitivity)
            cues[self._ignored] = 0
        else:
            cues = np.zeros((*self._shape, CUE_COUNT), np.float32)
        self._entries.append(_Entry(step, before, after, cues, cues))

    def _pop(self) -> Observation:
        if self._fresh == 0:
            for later, entry in pairwise(reversed(self._entries)):
                if entry.after is not None:
                    entry.ahead = add_along_flow(entry.cues, later.ahead, entry.after.onward)
            self._fresh = max(1, len(self._entries) // FRAMES_PER_REFRESH)
        self._fresh -= 1

        entry = self._entries.popleft()
        sums, behind = entry.ahead, entry.cues
        if entry.before is not None and self._behind is not None:
            sums = add_along_flow(sums, self._behind, entry.before.back)
            behind = add_along_flow(behind, self._behind, entry.before.back)
        self._behind = behind
        motion = motion_odds(sums, entry.step.image.lab)
        return Observation(entry.step, entry.before, entry.after, motion)
