"""The two ways in: `segment` pulls frames from an input, and `Segmenter` has them pushed."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from numbers import Real
from typing import Any, Self, Unpack

from vseg.arrays import Pixels
from vseg.errors import DamagedInputError, VsegError
from vseg.frames import WorkingImage, to_working_size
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
from vseg.io.detections import ClipDetections, as_detections, open_detections
from vseg.io.source import is_file
from vseg.motion.steps import frames_ahead, reduced
from vseg.progress import tracked
from vseg.refinement import load_network
from vseg.results import Frame, Results
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.feed import Feed
from vseg.segmentation.idling import Idle
from vseg.segmentation.options import SegmentKeywords, SegmentOptions
from vseg.segmentation.refined import refined_frames
from vseg.segmentation.stream import Stream
from vseg.threads import thread_count
from vseg.workers import Workers


def segment(
    input: Input,
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    **options: Unpack[SegmentKeywords],
) -> Results:
    """Find the objects that move in a video, from a fixed or a moving camera.

    Args:
        input: A video file, a folder of frames, or an iterable of (H, W, 3) uint8 RGB arrays.
        first: The first frame to read: its index from 0, or a time such as "1:30".
        last: The last frame to read, included; None reads to the end.
        fps: Frames a second, for arrays and folders. The default is 25.
        bgr: The arrays are in OpenCV's order of channels.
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
    chosen = SegmentOptions(**options)
    source = open_source(input, first=first, last=last, fps=fps, bgr=bgr)
    detections = None if chosen.detections is None else open_detections(chosen.detections, source)
    frames = _frames(source, detections, Stream(chosen, source.fps, source.fit_mask), chosen)
    if chosen.refine is not None:
        frames = refined_frames(frames, source, load_network(chosen, chosen.threads), chosen)
    return Results(frames, source, "segment", chosen.as_json())


def _frames(
    source: Source, detections: ClipDetections | None, stream: Stream, options: SegmentOptions
) -> Generator[Frame, None, None]:
    with closing(stream), Workers(thread_count(options.threads)) as workers:
        feed = Feed(stream, options, workers, ahead=frames_ahead(workers))
        from_file = is_file(source)
        if not options.whole_shot:
            images = reduced(workers, source, options.flow, from_file=from_file)
            yield from map(stream.frame_of, _forward(feed, images, detections))
            return
        from vseg.segmentation.hindsight.whole_shot import WholeShot  # It loads SciPy.

        with FrameStore(source, source.first) as store:
            frames = source if from_file else store.onward(source.first, keep=True)
            images = reduced(workers, frames, options.flow, from_file=from_file)
            images = tracked(images, "finding", source.length_hint)
            whole_shot = WholeShot(
                store, workers, stream.ids, options.count, stream.frame_of, detected=stream.detected
            )
            yield from whole_shot.decide(_forward(feed, images, detections))


def _forward(
    feed: Feed,
    images: Iterable[tuple[SourceFrame, WorkingImage]],
    detections: ClipDetections | None,
) -> Iterator[Draft | Idle]:
    index = 0
    try:
        for frame, image in images:
            index, (height, width) = frame.index, frame.image.shape[:2]
            boxes = None if detections is None else detections.at(index, (height, width))
            yield from feed.push(frame, image, boxes)
    except DamagedInputError:
        yield from feed.finish()
        raise
    yield from feed.finish()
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
        self._stream = Stream(self.options, fps)
        self._feed = Feed(self._stream, self.options, self._workers)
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
        self._stream.check_size(pixels)
        boxes = as_detections(detections, (pixels.shape[0], pixels.shape[1]))
        if index == 0:
            self._stream.detected = detections is not None
        elif detections is not None and not self._stream.detected:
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
            small = to_working_size(pixels, self.options.flow)
            return list(map(self._stream.frame_of, self._feed.push(frame, small, boxes)))
        except BaseException:
            self.close()  # The stages have stopped half way through a frame.
            raise

    def finish(self) -> list[Frame]:
        """End the stream, and return the frames that are still held."""
        with self:
            return [] if self._closed else list(map(self._stream.frame_of, self._feed.finish()))

    def close(self) -> None:
        """End the stream, drop the frames that are still held, and release the threads."""
        self._closed = True
        self._workers.close()
        self._stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
