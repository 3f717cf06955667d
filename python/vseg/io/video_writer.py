"""Encode frames to a video file that is whole or absent."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import ClassVar, Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from vseg.arrays import Pixels
from vseg.io.atomic import atomic_path, writing

TICK = Fraction(1, 60_000)  # Seconds. Divides the frame period of every usual rate.
MAX_SIDE = 3840  # Pixels. Browsers' H.264 decoders stop at about 4K.
BT601, BT709 = 6, 1  # FFmpeg's codes for a colour matrix.


class VideoWriter:
    """Writes RGB frames as an MP4 that browsers play, on the caller's thread.

    The first frame sets the size; one of another size is fitted into it. The file appears when the
    block ends without an error.

    >>> with VideoWriter(Path("out.mp4"), fps=25) as video:
    ...     video.write(image)
    """

    _container_format: ClassVar[str] = "mp4"
    _codec: ClassVar[str] = "libx264"
    _matrix: ClassVar[int] = BT601
    # A slower preset would cost as much as the segmentation itself.
    _options: ClassVar[Mapping[str, str]] = {"preset": "ultrafast", "crf": "24"}

    def __init__(self, path: Path, fps: float) -> None:
        self._path, self._rate = path, Fraction(fps).limit_denominator(1001) or Fraction(1)
        self._stream: av.VideoStream | None = None
        self._start, self._ticks, self._count = 0.0, -1, 0
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            self.close()
        else:
            self._cleanup.__exit__(kind, error, traceback)

    def write(self, image: Pixels, time: float | None = None) -> None:
        """Add a frame, shown at `time` seconds or else at the steady rate."""
        time = self._count / float(self._rate) if time is None else time
        with writing(self._path):
            frame = self._convert(image)
            if self._stream is None:
                self._stream, self._start = self._open(frame), time
            self._ticks = max(self._ticks + 1, round((time - self._start) / TICK))
            frame.pts, frame.time_base = self._ticks, TICK
            self._container.mux(self._stream.encode(frame))
        self._count += 1

    def close(self) -> None:
        """Finish the file. Without any frame there is none."""
        stream, self._stream = self._stream, None
        if stream is not None:
            with self._cleanup:
                self._container.mux(stream.encode())
                self._container.close()

    def _open(self, first: av.VideoFrame) -> av.VideoStream:
        partial = self._cleanup.enter_context(atomic_path(self._path)).absolute()
        options = {"movflags": "faststart"}
        self._container = av.open(str(partial), "w", self._container_format, options)
        self._cleanup.callback(self._release)
        stream = self._container.add_stream(self._codec, self._rate, dict(self._options))
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = first.width, first.height, first.format.name
        context = stream.codec_context
        context.time_base, context.thread_count = TICK, 1
        context.colorspace, context.color_range = self._matrix, ColorRange.MPEG
        return stream

    def _release(self) -> None:
        with suppress(av.FFmpegError):  # The error that brought us here says more.
            self._container.close()

    def _convert(self, image: Pixels) -> av.VideoFrame:
        height, width = image.shape[:2]
        if self._stream is None:
            scale = min(1, MAX_SIDE / max(width, height))
            size = (_even(width * scale), _even(height * scale))
        else:
            size = (self._stream.width, self._stream.height)
        planes = cv2.cvtColor(_fitted(image, *size), cv2.COLOR_RGB2YUV_I420)
        return av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), "yuv420p")


class ProResWriter(VideoWriter):
    """Writes RGBA frames of one size as ProRes 4444 with straight alpha."""

    _container_format = "mov"
    _codec = "prores_ks"
    _matrix = BT709
    # A fixed quantiser skips the encoder's search, which is most of its time.
    _options: ClassVar[Mapping[str, str]] = {
        "profile": "4444",
        "flags": "+qscale",
        "global_quality": str(2 * 118),  # Quantiser 2, in FFmpeg's lambda units.
    }

    def _convert(self, image: Pixels) -> av.VideoFrame:
        frame = av.VideoFrame.from_ndarray(image, "rgba")
        return frame.reformat(
            format="yuva444p10le",
            dst_colorspace="ITU709",
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )


def _even(side: float) -> int:
    """x264 refuses odd sides."""
    return max(2, (round(side) + 1) // 2 * 2)


def _fitted(image: Pixels, width: int, height: int) -> Pixels:
    """The image in the middle of a black canvas, scaled unless it lacks just the odd pixel."""
    spare_x, spare_y = width - image.shape[1], height - image.shape[0]
    if spare_x == spare_y == 0:
        return image
    if spare_x in (0, 1) and spare_y in (0, 1):
        return np.asarray(cv2.copyMakeBorder(image, 0, spare_y, 0, spare_x, cv2.BORDER_REPLICATE))
    scale = min(width / image.shape[1], height / image.shape[0])
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    left, top = (width - size[0]) // 2, (height - size[1]) // 2
    canvas = np.zeros((height, width, 3), np.uint8)
    scaled = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    canvas[top : top + size[1], left : left + size[0]] = scaled
    return canvas
