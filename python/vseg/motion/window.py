"""Pooling each pixel's cues along the flow, over the past and a bounded look-ahead."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg._core.motion import (
    CUE_COUNT,
    Comparison,
    OddsOptions,
    add_along_flow,
    measure_cues,
    motion_odds,
)
from vseg.arrays import Field, Mask, Pixels
from vseg.motion.config import MotionConfig
from vseg.motion.overlays import Area, Bars
from vseg.motion.scene_kind import SceneKind
from vseg.motion.slow_motion import SlowMotionMeter
from vseg.motion.steps import Step
from vseg.motion.transitions import Transition, TransitionMeter

Cues: TypeAlias = NDArray[np.float32]
"""(H / 2, W / 2, CUE_COUNT)."""


FRAMES_PER_REFRESH = 3
"""The sums over later frames are redone once for this many frames of look-ahead; they age well."""


@dataclass(frozen=True, slots=True, eq=False)
class MotionOdds:
    log_odds: Field
    """That a pixel belongs to a solid, moving object."""
    stirring: Field
    """At half size, from 0 to 1: how clearly the flow leaves the background's."""
    travel: Field
    """At half size: how far a pixel gets from its place in the frames around."""
    dynamic: float
    """From 0 to 1: how surely the whole background is water, smoke or the like."""


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """A frame with its evidence of motion."""

    step: Step
    before: Transition | None
    """Into this frame; None at the start of a shot."""
    after: Transition | None
    """Out of this frame; None at the end of a shot."""
    motion: MotionOdds
    excluded: Mask
    """What the user has asked to ignore, and black bars around the picture."""
    time_lapse: bool
    """The camera stands, and things move too far between frames for flow to link them."""

    @property
    def index(self) -> int:
        return self.step.frame.index

    @property
    def parallax_is_certain(self) -> bool:
        return self.before is not None and self.before.background.parallax_is_certain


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

    def __init__(
        self, lookahead: int, sensitivity: float, ignored: Mask, config: MotionConfig
    ) -> None:
        self._lookahead, self._config = lookahead, config
        self._cue_options = config.cues.replace(sensitivity=sensitivity)
        self._ignored = ignored
        self._meter = TransitionMeter(ignored, config)
        self._slow_meter = SlowMotionMeter(ignored, config)
        self._slow_cues: Cues | None = None
        self._shape = ignored.shape[0] // 2, ignored.shape[1] // 2
        self._newest: tuple[Step, Transition | None] | None = None
        self._entries: deque[_Entry] = deque()
        self._scene = SceneKind(config.scene)
        self._fresh = 0  # Entries whose sums ahead will do.
        self._behind: Cues | None = None

    def push(self, step: Step) -> list[Observation]:
        transition = self._meter.measure(step)
        if transition is not None:
            self._scene.note_transition(transition, self._newest[1] if self._newest else None)
        self._complete_newest(transition)
        self._newest = step, transition
        self._heed_slow_motion(step, transition)
        return [self._pop()] if len(self._entries) >= self._lookahead else []

    def finish(self) -> Iterator[Observation]:
        self._complete_newest(None)
        self._newest, self._fresh = None, 0
        while self._entries:
            yield self._pop()

    def _complete_newest(self, after: Transition | None) -> None:
        if self._newest is None:
            return
        step, before = self._newest
        step = replace(
            step, image=after.earlier if after else before.later if before else step.image
        )
        comparisons = [before.back] if before and not before.repeats else []
        comparisons += [after.onward] if after and not after.repeats else []
        if comparisons:
            cues = self._cues(comparisons[0], comparisons[-1])
        else:
            cues = np.zeros((*self._shape, CUE_COUNT), np.float32)
        if self._slow_cues is not None:
            cues = _clearer(self._slow_cues, cues)
        self._entries.append(_Entry(step, before, after, cues, cues))

    def _heed_slow_motion(self, step: Step, into: Transition | None) -> None:
        """A span's cues serve its own frames, if they still wait, and those of the next."""
        if (span := self._slow_meter.measure(step, into)) is not None:
            self._slow_cues = self._cues(span.previous, span.latest, span.travel_frames)
            self._fresh = 0
            for entry in islice(reversed(self._entries), span.frames):
                entry.cues = entry.ahead = _clearer(self._slow_cues, entry.cues)
        elif not self._slow_meter.is_slow:
            self._slow_cues = None

    def _cues(self, previous: Comparison, following: Comparison, frames: int = 1) -> Cues:
        cues = measure_cues(previous, following, frames, self._cue_options)
        cues[self._meter.ignored[1::2, 1::2]] = 0
        return cues

    def _pop(self) -> Observation:
        config, scene = self._config, self._scene
        if self._fresh == 0:
            for later, entry in pairwise(reversed(self._entries)):
                if entry.after is not None:
                    (entry.ahead,) = add_along_flow(
                        [entry.cues], later.ahead, entry.after.onward, config.cues
                    )
            self._fresh = max(1, len(self._entries) // FRAMES_PER_REFRESH)
        self._fresh -= 1

        entry = self._entries.popleft()
        sums, behind = entry.ahead, entry.cues
        if entry.before is not None and self._behind is not None:
            sums, behind = add_along_flow(
                [sums, behind], self._behind, entry.before.back, config.cues
            )
        self._behind = behind
        # A caption is known only some frames after it appears.
        sums[self._meter.ignored[1::2, 1::2]] = 0
        bars = Bars.of(entry.step.image.grey, config.overlays)
        weigh = partial(_odds_within, bars.clear, sums, entry.step.image.lab, config.odds)
        if entry.before is None:
            scene.start_shot(weigh(0.0).dynamic)
        seen = weigh(dynamic := scene.dynamic)
        scene.note_frame(seen.dynamic, entry.before)
        motion, time_lapse = replace(seen, dynamic=dynamic), scene.is_time_lapse
        excluded = self._ignored | bars.outside(bars.picture)
        return Observation(entry.step, entry.before, entry.after, motion, excluded, time_lapse)


def _clearer(one: Cues, other: Cues) -> Cues:
    """For each pixel, those that show it moving more clearly, which is the first cue."""
    return np.where(one[..., :1] >= other[..., :1], one, other)


def _odds_within(
    picture: Area, sums: Cues, lab: Pixels, options: OddsOptions, dynamic: float
) -> MotionOdds:
    """Bars are cut off, so that the picture's own edge is the rim."""
    half = tuple(slice(side.start // 2, side.stop // 2) for side in picture)
    log_odds, stirring, travel, dynamic = motion_odds(sums[half], lab[picture], dynamic, options)

    def padded(field: Field, area: tuple[slice, ...], shape: tuple[int, ...]) -> Field:
        margins = [(side.start, size - side.stop) for side, size in zip(area, shape, strict=False)]
        return field if field.shape == shape[:2] else np.pad(field, margins, mode="edge")

    stirring, travel = (padded(field, half, sums.shape) for field in (stirring, travel))
    return MotionOdds(padded(log_odds, picture, lab.shape), stirring, travel, dynamic)
