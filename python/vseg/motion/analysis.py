"""From frames to observations: flow, the camera and the cues, shared among the workers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from vseg.arrays import Mask
from vseg.frames import Preset, WorkingImage
from vseg.io import SourceFrame
from vseg.motion.config import MotionConfig
from vseg.motion.steps import Step, StepQueue
from vseg.motion.window import EvidenceWindow, Observation
from vseg.workers import Workers


class ReducedFrame(NamedTuple):
    frame: SourceFrame
    image: WorkingImage
    follows: bool
    """It follows the frame before it, with no pause in the recording between them."""


class MotionAnalysis:
    """Observes each frame `lookahead` frames late, and `ahead` more while the workers lead."""

    def __init__(
        self,
        config: MotionConfig,
        preset: Preset,
        workers: Workers,
        *,
        lookahead: int,
        ahead: int,
        sensitivity: float,
        ignored: Mask | None,
    ) -> None:
        """`ignored` has the input's size."""
        self._steps, self._workers, self._ahead = StepQueue(preset, workers), workers, ahead
        self._new_window = partial(EvidenceWindow, lookahead, sensitivity, config=config)
        self._ignored = ignored
        self._window: EvidenceWindow | None = None
        self._observed: Callable[[], list[Observation]] = list

    def advance(
        self, frames: Iterable[ReducedFrame], *, catch_up: bool, finish: bool
    ) -> Iterator[Observation]:
        """To `catch_up` is to wait for the workers, and to `finish` is to end the clip."""
        for frame, image, follows in frames:
            self._steps.push(frame, image, linked=follows)
        while len(self._steps) > (0 if catch_up or finish else self._ahead):
            step, observations = self._steps.pop(), self._observed()
            # A worker observes this step while the caller has the one before.
            task = self._workers.submit(self._observe, step, first=True)
            self._observed = partial(self._workers.result, task)
            yield from observations
        if catch_up or finish or not self._ahead:
            observations, self._observed = self._observed(), list
            yield from observations
        if finish and self._window is not None:
            yield from self._workers.prefetched(self._window.finish())

    def _observe(self, step: Step) -> list[Observation]:
        if self._window is None:
            ignored = np.zeros(step.image.shape, np.uint8)
            if self._ignored is not None:
                size, full = ignored.shape[::-1], self._ignored.view(np.uint8)
                ignored = np.asarray(cv2.resize(full, size, interpolation=cv2.INTER_AREA))
            self._window = self._new_window(ignored > 0)
        return self._window.push(step)
