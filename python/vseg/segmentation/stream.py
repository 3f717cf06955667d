"""Running the pipeline on one input, under the user's options."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.engine import finish_frame
from vseg.errors import VsegError
from vseg.io import read_mask
from vseg.motion import Observation, Step
from vseg.objects import Labelled
from vseg.recognition import Namer
from vseg.results import Frame
from vseg.segmentation.options import SegmentOptions
from vseg.segmentation.pipeline import Pipeline
from vseg.threads import serial_opencv
from vseg.windows import window
from vseg.workers import Workers

LEAST_AREA_SHARE = 3e-4
"""Of the frame: the smallest object by default."""


class Stream:
    """Turns steps into finished frames. Files that the options name are checked at once."""

    def __init__(self, options: SegmentOptions, fps: float) -> None:
        self._options = options
        self._pipeline: Pipeline | None = None
        self._observed: Callable[[], list[Observation]] = list
        self._ignored = None if options.ignore is None else read_mask(options.ignore) > 0
        self._namer = None if options.names is None else Namer(options.names)
        self._debug = None
        if options.debug_video is not None:
            from vseg.segmentation.debug import DebugVideo  # FFmpeg is slow to load.

            self._debug = DebugVideo(Path(options.debug_video), fps)

    def push(self, step: Step, workers: Workers | None = None) -> Iterator[Frame]:
        """With `workers`, they observe this step while the caller labels the one before."""
        pipeline = self._pipeline = self._pipeline or self._new_pipeline(step)
        with serial_opencv():
            if workers is None:
                observations = pipeline.observe(step)
            else:
                observations = self._observed()
                task = workers.submit(pipeline.observe, step, first=True)
                self._observed = partial(workers.result, task)
            return map(self._finished, pipeline.label(observations))

    def finish(self, workers: Workers | None = None) -> Iterator[Frame]:
        """With `workers`, they label the frames still held while the caller takes them in turn."""
        batches = self._remaining()
        for batch in batches if workers is None else workers.prefetched(batches):
            yield from map(self._finished, batch)

    def check_size(self, image: Pixels) -> None:
        if self._ignored is not None and self._ignored.shape != image.shape[:2]:
            raise VsegError(
                f"the region to ignore is {self._ignored.shape[1]}x{self._ignored.shape[0]}, "
                f"and the frames are {image.shape[1]}x{image.shape[0]}"
            )

    def close(self) -> None:
        if self._debug is not None:
            self._debug.close()

    def _remaining(self) -> Iterator[list[Labelled]]:
        if self._pipeline is not None:
            for observation in self._observed() + self._pipeline.observe(None):
                with serial_opencv():
                    batch = self._pipeline.label([observation])
                yield batch

    def _new_pipeline(self, first: Step) -> Pipeline:
        options, (height, width) = self._options, first.frame.image.shape[:2]
        share = (
            LEAST_AREA_SHARE if options.min_area is None else options.min_area / (height * width)
        )
        ignored = self._ignored_at_working_size(first)
        return Pipeline(options.lookahead, options.sensitivity, share * ignored.size, ignored)

    def _ignored_at_working_size(self, first: Step) -> Mask:
        if self._ignored is None:
            return np.zeros(first.image.shape, bool)
        self.check_size(first.frame.image)
        size = first.image.shape[::-1]
        return cv2.resize(self._ignored.view(np.uint8), size, interpolation=cv2.INTER_AREA) > 0

    def _finished(self, result: Labelled) -> Frame:
        step = result.observation.step
        with serial_opencv():
            frame = finish_frame(step.frame, step.image.rgb, result.labels, result.states)
            if self._ignored is not None:
                frame.labels[self._ignored] = 0
                frame = finish_frame(step.frame, step.image.rgb, frame.labels, result.states)
            frame = _without_small(frame, self._options.min_area or 0)
            if self._debug is not None:
                self._debug.write(result)
            return frame if self._namer is None else self._namer.name(frame)


def _without_small(frame: Frame, min_area: int) -> Frame:
    for obj in frame.objects:
        if obj.area < min_area:
            labels = frame.labels[window(obj.box)]
            labels[labels == obj.id] = 0
    return replace(frame, objects=tuple(obj for obj in frame.objects if obj.area >= min_area))
