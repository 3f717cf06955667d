"""Running the pipeline on one input, under the user's options."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from vseg.arrays import Mask
from vseg.errors import VsegError
from vseg.flow import Step
from vseg.io import read_mask
from vseg.masks import finish_frame
from vseg.objects import Labelled
from vseg.objects.geometry import window
from vseg.recognition import Namer
from vseg.results import Frame
from vseg.segmentation.options import SegmentOptions
from vseg.segmentation.pipeline import Pipeline
from vseg.threads import serial_opencv

LEAST_AREA_SHARE = 3e-4
"""Of the frame: the smallest object by default."""


class Stream:
    """Turns steps into finished frames. Files that the options name are checked at once."""

    def __init__(self, options: SegmentOptions, fps: float) -> None:
        self._options = options
        self._pipeline: Pipeline | None = None
        self._ignored = None if options.ignore is None else read_mask(options.ignore) > 0
        self._namer = None if options.names is None else Namer(options.names)
        self._debug = None
        if options.debug_video is not None:
            from vseg.segmentation.debug import DebugVideo  # FFmpeg is slow to load.

            self._debug = DebugVideo(Path(options.debug_video), fps)

    def push(self, step: Step) -> Iterator[Frame]:
        with serial_opencv():
            self._pipeline = self._pipeline or self._new_pipeline(step)
            return map(self._finished, self._pipeline.push(step))

    def finish(self) -> Iterator[Frame]:
        with serial_opencv():
            return map(self._finished, self._pipeline.finish() if self._pipeline else [])

    def close(self) -> None:
        if self._debug is not None:
            self._debug.close()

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
        height, width = first.frame.image.shape[:2]
        if self._ignored.shape != (height, width):
            raise VsegError(
                f"the region to ignore is {self._ignored.shape[1]}x{self._ignored.shape[0]}, "
                f"and the frames are {width}x{height}"
            )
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
