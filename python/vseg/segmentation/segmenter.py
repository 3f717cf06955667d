"""The two ways in: `segment` pulls frames from an input, and `Segmenter` has them pushed."""

import math
from collections.abc import Generator
from contextlib import closing
from numbers import Real
from typing import Self, Unpack

from vseg.arrays import Pixels
from vseg.errors import DamagedInputError, VsegError
from vseg.frames import to_working_size
from vseg.io import DEFAULT_FPS, Input, Source, SourceFrame, copy_frame, open_source
from vseg.io.clip import numbered_stem
from vseg.motion import StepQueue, steps_on
from vseg.results import Frame, Results
from vseg.segmentation.options import SegmentKeywords, SegmentOptions
from vseg.segmentation.stream import Stream
from vseg.threads import thread_count
from vseg.workers import Workers


def segment(
    input: Input, *, first: int = 0, last: int | None = None, **options: Unpack[SegmentKeywords]
) -> Results:
    """Find the objects that move in a video, from a fixed or a moving camera.

    Args:
        input: A video file, a folder of frames, or an iterable of (H, W, 3) uint8 RGB arrays.
        first: Index of the first frame to read, from 0.
        last: Index of the last frame to read, included; None reads to the end.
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
    source = open_source(input, first=first, last=last)
    frames = _frames(source, Stream(chosen, source.fps), chosen)
    return Results(frames, source, "segment", chosen.as_json())


def _frames(
    source: Source, stream: Stream, options: SegmentOptions
) -> Generator[Frame, None, None]:
    with closing(stream), Workers(thread_count(options.threads)) as workers:
        try:
            for step in steps_on(workers, source, options.flow):
                yield from stream.push(step, workers)
        except DamagedInputError:
            yield from stream.finish(workers)
            raise
        yield from stream.finish(workers)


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

    def __init__(self, **options: Unpack[SegmentKeywords]) -> None:
        self.options = SegmentOptions(**options)
        self._workers = Workers(thread_count(self.options.threads))
        self._steps = StepQueue(self.options.flow, self._workers)
        self._stream = Stream(self.options, DEFAULT_FPS)
        self._closed = False
        self._shape: tuple[int, ...] | None = None
        self._count = 0

    @property
    def delay(self) -> int:
        """Frame n comes back from the push of frame n + delay at the latest."""
        return self.options.lookahead

    def push(self, image: Pixels, time: float | None = None) -> list[Frame]:
        """Take an (H, W, 3) uint8 RGB image, which is copied, and return the frames now decided.

        `time` is in seconds; without it frames are 1/25 s apart. A refused image changes nothing.
        Any other failure, Ctrl-C included, closes the segmenter.
        """
        if self._closed:
            raise VsegError("this segmenter has finished; make a new one")
        if time is not None and not (isinstance(time, Real) and math.isfinite(time)):
            raise VsegError(f"time must be a number of seconds, not {time!r}")
        index, pixels = self._count, copy_frame(image, f"frame {self._count}")
        self._stream.check_size(pixels)
        self._shape = self._shape or pixels.shape
        if pixels.shape != self._shape:
            raise VsegError(
                f"frames have different sizes: frame {index} is {pixels.shape[1]}x"
                f"{pixels.shape[0]}, and those before it are {self._shape[1]}x{self._shape[0]}"
            )
        seconds = index / DEFAULT_FPS if time is None else float(time)
        frame = SourceFrame(index, seconds, numbered_stem(index), pixels)
        self._count += 1
        try:
            self._steps.push(frame, to_working_size(pixels, self.options.flow))
            return list(self._stream.push(self._steps.pop()))
        except BaseException:
            self.close()  # The stages have stopped half way through a frame.
            raise

    def finish(self) -> list[Frame]:
        """End the stream, and return the frames that are still held."""
        with self:
            return [] if self._closed else list(self._stream.finish())

    def close(self) -> None:
        """End the stream, drop the frames that are still held, and release the threads."""
        self._closed = True
        self._workers.close()
        self._stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
