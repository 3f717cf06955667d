"""Running the forward pass on one input, and finishing frames, under the user's options."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from vseg._core.labelling import without_shadows
from vseg.arrays import Labels, Mask, Pixels, size_of
from vseg.engine import finish_frame
from vseg.errors import VsegError
from vseg.io import read_mask
from vseg.io.detections import Detections
from vseg.motion import Observation, Step
from vseg.recognition import Namer
from vseg.results import Frame
from vseg.segmentation.boxes import at_working_size
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.idling import Idle
from vseg.segmentation.labelled import Labelled, Placeholders, object_ids, renamed
from vseg.segmentation.options import SegmentOptions
from vseg.segmentation.pipeline import Pipeline
from vseg.segmentation.specks import SpeckFinder, SpeckPainter
from vseg.segmentation.tuning import SHADOWS
from vseg.threads import serial_opencv
from vseg.windows import window
from vseg.workers import Workers

LEAST_AREA_SHARE = 3e-4
"""Of the frame: the smallest object by default."""


class Stream:
    """Turns steps into drafts, and those into frames. The options' files are checked at once."""

    def __init__(
        self, options: SegmentOptions, fps: float, fit_mask: Callable[[Labels], Labels] = np.asarray
    ) -> None:
        """`fit_mask` brings a mask of the stored frames to their displayed shape."""
        self._options = options
        self._pipeline: Pipeline | None = None
        self._observed: Callable[[], list[Observation]] = list
        self._detections: dict[int, Detections | None] = {}
        self.detected = options.detections is not None
        """Whether objects come from detections. It is read at the first step."""
        self._placeholders = Placeholders()
        self._last: Labelled | None = None
        self.ids = object_ids()
        """For finished frames, unless there is a count."""
        self._painter = SpeckPainter(self.ids)
        self._ignored = None if options.ignore is None else fit_mask(read_mask(options.ignore)) > 0
        self._namer = None if options.names is None else Namer(options.names)
        self._debug = None
        if options.debug_video is not None:
            from vseg.segmentation.debug import DebugVideo  # FFmpeg is slow to load.

            self._debug = DebugVideo(Path(options.debug_video), fps)

    def push(
        self, step: Step, detections: Detections | None, workers: Workers | None = None
    ) -> list[Draft]:
        """With `workers`, they observe this step while the caller labels the one before."""
        pipeline = self._pipeline = self._pipeline or self._new_pipeline(step)
        if self.detected:
            scale = size_of(step.image.rgb) / size_of(step.frame.image)
            small = None if detections is None else at_working_size(detections, scale)
            self._detections[step.frame.index] = small
        with serial_opencv():
            if workers is None:
                observations = pipeline.observe(step)
            else:
                observations = self._observed()
                task = workers.submit(pipeline.observe, step, first=True)
                self._observed = partial(workers.result, task)
            return self._label(pipeline, observations)

    def catch_up(self) -> list[Draft]:
        """Label the step that the workers observe."""
        observations, self._observed = self._observed(), list
        with serial_opencv():
            return [] if self._pipeline is None else self._label(self._pipeline, observations)

    def finish(self, workers: Workers | None = None) -> Iterator[Draft]:
        """After `catch_up`. Any `workers` label the last frames while the caller takes them."""
        if (pipeline := self._pipeline) is None:
            return
        ahead = iter if workers is None else workers.prefetched

        def label(observation: Observation) -> list[Draft]:
            with serial_opencv():
                return self._label(pipeline, [observation])

        for drafts in ahead(map(label, ahead(pipeline.observe_rest()))):
            yield from drafts

    def frame_of(self, result: Draft | Labelled | Idle) -> Frame:
        if isinstance(result, Idle):
            assert self._last is not None
            result = replace(self._last, frame=result.frame, specks=[])
        elif isinstance(result, Draft):
            result = _as_labelled(result)
        self._last = result
        labels, states = without_shadows(result.labels, result.small, SHADOWS), result.states
        if self._options.count is not None:
            self._placeholders.fill(labels, states)
            self._placeholders = Placeholders() if result.ends_shot else self._placeholders
        with serial_opencv():
            frame = finish_frame(result.frame, result.small, labels, states)
            if self._ignored is not None:
                frame.labels[self._ignored] = 0
                frame = finish_frame(result.frame, result.small, frame.labels, states)
            frame = self._painter.paint(frame, result.specks, result.small)
            if self._options.min_area:
                frame = _without_small(frame, self._options.min_area)
            return frame if self._namer is None else self._namer.name(frame)

    def check_size(self, image: Pixels) -> None:
        if self._ignored is not None and self._ignored.shape != image.shape[:2]:
            raise VsegError(
                f"the region to ignore is {self._ignored.shape[1]}x{self._ignored.shape[0]}, "
                f"and the frames are {image.shape[1]}x{image.shape[0]}"
            )

    def close(self) -> None:
        if self._debug is not None:
            self._debug.close()

    def _label(self, pipeline: Pipeline, observations: list[Observation]) -> list[Draft]:
        drafts = pipeline.label(observations)
        if self._debug is not None:
            for draft in drafts:
                self._debug.write(draft.sensed, _as_labelled(draft))
        return drafts

    def _new_pipeline(self, first: Step) -> Pipeline:
        options, (height, width) = self._options, first.frame.image.shape[:2]
        share = (
            LEAST_AREA_SHARE if options.min_area is None else options.min_area / (height * width)
        )
        ignored = self._ignored_at_working_size(first)
        ids = object_ids() if options.whole_shot else self.ids
        # Frames that are hardly reduced hide nothing, and counts and boxes say what there is.
        has_specks = height * width > 2 * ignored.size and not (options.count or self.detected)
        # With the whole shot in view, the count is met later, and better.
        counted = options.count is not None and not options.whole_shot
        return Pipeline(
            options.frames_ahead,
            options.sensitivity,
            share * ignored.size,
            ignored,
            partial(object_ids, options.count) if counted else lambda: ids,
            self._detections if self.detected else None,
            SpeckFinder(ignored) if has_specks else None,
        )

    def _ignored_at_working_size(self, first: Step) -> Mask:
        if self._ignored is None:
            return np.zeros(first.image.shape, bool)
        self.check_size(first.frame.image)
        size = first.image.shape[::-1]
        return cv2.resize(self._ignored.view(np.uint8), size, interpolation=cv2.INTER_AREA) > 0


def _as_labelled(draft: Draft) -> Labelled:
    step = draft.sensed.observation.step
    labels, states = renamed(draft.labels, draft.states, draft.ids)
    return Labelled(
        step.frame, step.image.rgb, labels, states, draft.sensed.specks, draft.ends_shot
    )


def _without_small(frame: Frame, min_area: int) -> Frame:
    for obj in frame.objects:
        if obj.area < min_area:
            labels = frame.labels[window(obj.box)]
            labels[labels == obj.id] = 0
    return replace(frame, objects=tuple(obj for obj in frame.objects if obj.area >= min_area))
