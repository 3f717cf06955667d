"""The two ways in: `segment` pulls frames from an input, and `Segmenter` has them pushed."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from numbers import Real
from threading import Event
from typing import Any, Self, Unpack

from vseg.addresses import is_live
from vseg.arrays import Pixels
from vseg.errors import DamagedInputError, VsegError
from vseg.frames.store import FrameStore
from vseg.io import (
    DEFAULT_FPS,
    Input,
    Position,
    Source,
    SourceFrame,
    check_fps,
    copy_frame,
    open_source,
)
from vseg.io.clip import numbered_stem
from vseg.io.detections import ClipDetections, Detections, as_detections, open_detections
from vseg.io.source import is_file
from vseg.motion.steps import frames_ahead, read_ahead
from vseg.pipeline.config import Config
from vseg.pipeline.forward import Pipeline
from vseg.progress import tracked
from vseg.refinement import load_network
from vseg.results import Frame, Results
from vseg.segmentation.assembly import Assembly
from vseg.segmentation.options import LIVE_LOOKAHEAD, SegmentKeywords, SegmentOptions
from vseg.segmentation.refined import refined_movers
from vseg.threads import thread_count
from vseg.workers import Workers


def segment(
    input: Input,
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    config: Config | None = None,
    **options: Unpack[SegmentKeywords],
) -> Results:
    """Find the objects that move in a video, from a fixed or a moving camera.

    Args:
        input: A video file, a folder of frames, or an iterable of (H, W, 3) uint8 RGB arrays.
            Or a live source: "rtsp://...", a named pipe, or "-" for standard input.
        first: The first frame to read: its index from 0, or a time such as "1:30".
        last: The last frame to read, included; None reads to the end.
        fps: Frames a second, for arrays and folders. The default is 25.
        bgr: The arrays are in OpenCV's order of channels.
        config: The tuned numbers, for experiments. Its fields may change in any release.
        **options: The fields of `vseg.segmentation.SegmentOptions`.

    Returns:
        One `Frame` for each frame of the input, in order, computed as you iterate.

    Raises:
        VsegError: An option is out of range, or the input cannot be read. Frames before a damaged
            spot are delivered first.

    Example:
        >>> for frame in vseg.segment("clip.mp4"):
        ...     print(frame.index, [obj.box for obj in frame.objects])
    """
    config = config or Config()
    if is_live(input):
        from vseg.io.live import open_live  # FFmpeg is slow to load.

        chosen = _live_options(options, bgr)
        source = open_live(input, first=first, last=last, fps=fps, detects=bool(chosen.detect))
        config = replace(config, looks=config.looks.for_live_use()) if source.is_live else config
    else:
        chosen = SegmentOptions(**options)
        source = open_source(input, first=first, last=last, fps=fps, bgr=bgr)
    return results_of(source, Assembly(chosen, config, source.fps, source.fit_mask))


def results_of(source: Source, assembly: Assembly) -> Results:
    """`segment`, for a caller that has put the parts together."""
    chosen, detector, stop = assembly.options, assembly.detector, Event()
    detections = None if chosen.detections is None else open_detections(chosen.detections, source)

    def boxes_in(frame: Frame) -> Detections | None:
        if detections is not None:
            return detections.at(frame.index, frame.labels.shape)
        return detector.looks.pop(frame.index, None) if detector and detector.looks else None

    frames = _frames(source, detections, assembly, stop)
    if chosen.refine is not None:
        network = load_network(chosen, chosen.threads)
        frames = refined_movers(frames, boxes_in, source, network, assembly)
    return Results(frames, source, "segment", chosen.as_json(), stop if chosen.whole_shot else None)


def _live_options(options: SegmentKeywords, bgr: bool) -> SegmentOptions:
    options.setdefault("lookahead", LIVE_LOOKAHEAD)
    chosen = SegmentOptions(**options)
    if chosen.whole_shot or chosen.detections is not None or bgr:
        raise VsegError("a live source takes none of lookahead='all', refine, detections and bgr")
    return chosen


def _frames(
    source: Source, detections: ClipDetections | None, assembly: Assembly, stop: Event
) -> Generator[Frame, None, None]:
    options, from_file, detected = assembly.options, is_file(source), detections is not None
    with closing(assembly), Workers(thread_count(options.threads)) as workers:
        ahead = 0 if source.is_live else frames_ahead(workers)
        if not options.whole_shot:
            pipeline = assembly.pipeline(assembly.output, workers, detected=detected, ahead=ahead)
            frames = read_ahead(workers, source, from_file=from_file)
            yield from _stepped(pipeline, frames, detections, assembly, stop)
            return
        from vseg.pipeline.whole_shot import WholeShot  # It loads SciPy.

        with (
            FrameStore(source, source.first) as store,
            WholeShot(store, assembly.output, assembly.config, workers, options.count) as shots,
        ):
            pipeline = assembly.pipeline(shots, workers, detected=detected, ahead=ahead)
            kept = source if from_file else store.onward(source.first, keep=True)
            frames = tracked(
                read_ahead(workers, kept, from_file=from_file), "finding", source.length_hint
            )
            try:
                yield from _stepped(pipeline, frames, detections, assembly, stop)
            except (Exception, KeyboardInterrupt):
                yield from shots.rest()
                raise


def _stepped(
    pipeline: Pipeline,
    frames: Iterable[SourceFrame],
    detections: ClipDetections | None,
    assembly: Assembly,
    stop: Event,
) -> Iterator[Frame]:
    index = 0
    try:
        for frame in frames:
            if stop.is_set():
                raise KeyboardInterrupt
            index, (height, width) = frame.index, frame.image.shape[:2]
            assembly.check_size(frame.image)
            boxes = None if detections is None else detections.at(index, (height, width))
            yield from pipeline.step(frame, boxes)
    except DamagedInputError:
        yield from pipeline.step(None)
        raise
    yield from pipeline.step(None)
    if detections is not None:
        detections.check_end(index)


class Segmenter:
    """`segment` for a live source: push frames in, and get each back `delay` frames later.

    It takes the fields of `vseg.segmentation.SegmentOptions`, and gives the same frames as
    `segment`. One segmenter serves one stream, on one thread at a time.

    Example:
        >>> with vseg.Segmenter(lookahead=1) as segmenter:
        ...     for image in camera:
        ...         for frame in segmenter.push(image):
        ...             show(frame)
    """

    def __init__(
        self, *, fps: float = DEFAULT_FPS, bgr: bool = False, **options: Unpack[SegmentKeywords]
    ) -> None:
        self.options = SegmentOptions(**options)
        if self.options.refine is not None:
            raise VsegError("the network needs the whole clip; use vseg.segment with refine")
        if self.options.whole_shot:
            raise VsegError("a live stream has no whole shot to see; give lookahead in frames")
        if self.options.detections is not None:
            raise VsegError("give a segmenter each frame's detections with push()")
        check_fps(fps)
        self._fps, self._bgr = fps, bgr
        self._workers = Workers(thread_count(self.options.threads))
        self._assembly = Assembly(self.options, Config(), fps)
        self._pipeline: Pipeline | None = None
        self._detected = False
        self._closed = False
        self._shape: tuple[int, ...] | None = None
        self._count = 0

    @property
    def delay(self) -> int:
        """Frame n comes back from the push of frame n + delay at the latest."""
        return self.options.frames_ahead

    def push(
        self, image: Pixels, time: float | None = None, *, detections: Any = None
    ) -> list[Frame]:
        """Take an (H, W, 3) uint8 RGB image, which is copied, and return the frames now decided.

        `time` is in seconds; without it `fps` gives it. `detections` are this frame's, or
        None if the detector skipped it; give some, even if empty, with the first frame.
        A refused image changes nothing.
        Any other failure, Ctrl-C included, closes the segmenter.
        """
        if self._closed:
            raise VsegError("this segmenter has finished; make a new one")
        if time is not None and not (isinstance(time, Real) and math.isfinite(time)):
            raise VsegError(f"time must be a number of seconds, not {time!r}")
        index, pixels = self._count, copy_frame(image, f"frame {self._count}", bgr=self._bgr)
        self._assembly.check_size(pixels)
        boxes = as_detections(detections, (pixels.shape[0], pixels.shape[1]))
        if detections is not None and self.options.detect is not None:
            raise VsegError("this segmenter runs its own detector, so it takes no detections")
        if index == 0:
            self._detected = detections is not None
        elif detections is not None and not self._detected:
            raise VsegError("give detections from the first frame on; an empty list will do")
        self._shape = self._shape or pixels.shape
        if pixels.shape != self._shape:
            raise VsegError(
                f"frames have different sizes: frame {index} is {pixels.shape[1]}x"
                f"{pixels.shape[0]}, and those before it are {self._shape[1]}x{self._shape[0]}"
            )
        seconds = index / self._fps if time is None else float(time)
        frame = SourceFrame(index, seconds, numbered_stem(index), pixels)
        self._count += 1
        try:
            self._pipeline = self._pipeline or self._assembly.pipeline(
                self._assembly.output, self._workers, detected=self._detected
            )
            return list(self._pipeline.step(frame, boxes))
        except BaseException:
            self.close()  # The stages have stopped half way through a frame.
            raise

    def finish(self) -> list[Frame]:
        """End the stream, and return the frames that are still held."""
        with self:
            return list(self._pipeline.step(None)) if self._pipeline and not self._closed else []

    def close(self) -> None:
        """End the stream, drop the frames that are still held, and release the threads."""
        self._closed = True
        self._workers.close()
        self._assembly.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
