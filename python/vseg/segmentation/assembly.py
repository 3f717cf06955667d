"""Putting a pipeline together from the user's options."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from vseg.arrays import Labels, Mask, Pixels
from vseg.detectors import load_detector
from vseg.errors import VsegError
from vseg.io import read_mask
from vseg.pipeline.config import Config
from vseg.pipeline.forward import FrameSink, Pipeline, PipelineOptions
from vseg.pipeline.output import Output, OutputOptions
from vseg.recognition import Namer
from vseg.segmentation.options import SegmentOptions
from vseg.workers import Workers


class Assembly:
    """The files that the options name are opened at once, before any frame is read."""

    def __init__(
        self,
        options: SegmentOptions,
        config: Config,
        fps: float,
        fit_mask: Callable[[Labels], Labels] = np.asarray,
    ) -> None:
        """`fit_mask` brings a mask of the stored frames to their displayed shape."""
        self.options, self.config, self._fps = options, config, fps
        self.ignored = None if options.ignore is None else fit_mask(read_mask(options.ignore)) > 0
        name = None if options.names is None else Namer(options.names).name
        trimming = OutputOptions(
            count=options.count, min_area=options.min_area, ignored=self.ignored, name=name
        )
        self.output = Output(trimming, config.shadows)
        self.detector = None
        if options.detect is not None:
            self.detector = load_detector(
                options.detect, options.detector, device=options.device, threads=options.threads
            )
            self.detector.looks = None if options.refine is None else {}
        self._debug = None
        if options.debug_video is not None:
            from vseg.pipeline.debug import DebugVideo  # FFmpeg is slow to load.

            self._debug = DebugVideo(Path(options.debug_video), fps)

    def pipeline(
        self, sink: FrameSink, workers: Workers, *, detected: bool, ahead: int = 0
    ) -> Pipeline:
        options = self.options
        chosen = PipelineOptions(
            preset=options.flow,
            fps=self._fps,
            lookahead=options.frames_ahead,
            sensitivity=options.sensitivity,
            min_area=options.min_area,
            count=None if options.whole_shot else options.count,  # The whole shot meets it later.
            ignored=self.ignored,
            from_boxes=detected,
            detector=self.detector,
            watch=None if self._debug is None else self._debug.write,
        )
        return Pipeline(chosen, self.config, sink, workers, ahead)

    def check_size(self, image: Pixels) -> None:
        if self.ignored is not None:
            check_region(self.ignored, image.shape)

    def close(self) -> None:
        if self._debug is not None:
            self._debug.close()


def check_region(ignored: Mask, shape: tuple[int, ...]) -> None:
    if ignored.shape != shape[:2]:
        raise VsegError(
            f"the region to ignore is {ignored.shape[1]}x{ignored.shape[0]}, "
            f"and the frames are {shape[1]}x{shape[0]}"
        )
