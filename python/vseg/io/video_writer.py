"""Encode frames, at their own times and with their sound, to a file that is whole or absent."""

import ctypes
import math
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path
from types import TracebackType
from typing import ClassVar, NamedTuple, Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.atomic import atomic_path, writing
from vseg.io.looks import MATRICES, ColourTags, timecode_at
from vseg.io.packets import open_video
from vseg.io.planes import BT601, Planes, yuv_frame
from vseg.io.sound import Soundtrack, sound_stream
from vseg.io.source import Source
from vseg.io.video import VideoClip
from vseg.workers import Workers

MAX_SIDE = 3840  # Pixels. Browsers' H.264 decoders stop at about 4K.
MAX_STEP = 2**31 - 2  # Ticks. MP4 holds no longer frame, so a longer gap repeats the picture.
MILLISECONDS = 1000  # The coarsest clock that is written, in ticks a second.
CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov"}


class Drawing(NamedTuple):
    """A frame that is yet to be drawn, on any thread."""

    time: float
    draw: Callable[[], Pixels]
    original: Planes | None = None
    """What it is drawn over. Pixels that stay as they were are not converted again."""


def share_threads(threads: int) -> tuple[int, int]:
    """How many draw, and how many encode. A lone encoder needs none: the caller runs it."""
    return (threads, 1) if threads < 4 else (threads - threads // 2, threads // 2)


class VideoWriter:
    """Writes RGB frames as an MP4 that browsers play, quickly and on the caller's thread.

    The first frame sets the size; one of another size is fitted into it. The file appears when the
    block ends without an error. If `source` is a video, the file gets its clock, colour tags and
    timecode, and its sound for the times of the frames.

    >>> with VideoWriter(Path("out.mp4"), source.fps, source=source) as video:
    ...     for frame in source:
    ...         video.write(frame.image, frame.time)
    """

    _codec: ClassVar[str] = "libx264"
    _matrix: ClassVar[int | None] = BT601  # The only one of OpenCV's quick conversion.
    # A slower preset would cost as much as the segmentation itself.
    _options: ClassVar[Mapping[str, str]] = {"preset": "ultrafast", "crf": "24"}

    def __init__(
        self,
        path: Path,
        fps: float,
        *,
        source: Source | None = None,
        threads: int = 1,
        sound: bool = True,
        timecode: bool = True,
    ) -> None:
        """`threads` are the encoder's. The pictures are the same for any number."""
        self._threads, self._keeps_sound, self._keeps_timecode = threads, sound, timecode
        self._path, self._format = path, self._container_format(path)
        self._rate = _exact_rate(fps)
        self._clip = source.clip if source and isinstance(source.clip, VideoClip) else None
        colours = self._clip.colours if self._clip else ColourTags()
        self._colours = replace(colours, matrix=self._matrix or colours.matrix)
        self._stream: av.VideoStream | None = None
        self._sound: Soundtrack | None = None
        self._size: tuple[int, int] | None = None
        self._local = threading.local()
        self._last: av.VideoFrame | None = None
        self._time = float(-1 / self._rate)
        self._shift: float | None = None  # From a frame's time to its time in the file.
        self._cleanup, self._process = ExitStack(), os.getpid()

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
        """Add the frame that the source shows at `time` seconds; by default one period on."""
        self._add(self._convert(image, None), self._time + self._period if time is None else time)

    def write_all(self, drawings: Iterable[Drawing], workers: Workers) -> None:
        """Add frames that the workers draw and convert while earlier ones are encoded."""

        def drawn(each: Drawing) -> tuple[av.VideoFrame, float]:
            return self._convert(each.draw(), each.original), each.time

        remaining = iter(drawings)
        for first in islice(remaining, 1):  # It sets the size of the others.
            self._add(*drawn(first))
        for frame, time in workers.map(drawn, remaining):
            self._add(frame, time)

    def cut(self) -> None:
        """Let the next frame and its sound follow at once, whatever its time."""
        self._shift = None

    def close(self) -> None:
        """Finish the file. Without any frame there is none."""
        stream, self._stream = self._stream, None
        if stream is not None:
            with self._cleanup:
                self._container.mux(stream.encode())
                if self._sound:
                    self._sound.finish()
                self._container.close()

    def discard(self) -> None:
        """Leave no file, as an error in the block does."""
        self._cleanup.__exit__(GeneratorExit, GeneratorExit(), None)

    @property
    def has_sound(self) -> bool:
        return self._sound is not None

    @property
    def _period(self) -> float:
        return float(1 / self._rate)

    def _add(self, frame: av.VideoFrame, time: float) -> None:
        self._time = time
        with writing(self._path):
            if self._stream is None:
                self._open(frame)
            if self._shift is None:
                start = 0.0 if self._last is None else self._last.time + self._period
                self._shift = start - time
                if self._sound:
                    self._sound.cue(time, start)
            self._show(frame, round((time + self._shift) / self._tick))
            if self._sound:
                self._sound.play_until(time + self._period)

    def _show(self, frame: av.VideoFrame, ticks: int) -> None:
        if (last := self._last) is not None:
            assert last.pts is not None
            ticks = max(ticks, last.pts + 1)
            for repeat in range(last.pts + MAX_STEP, ticks, MAX_STEP):
                self._encode(last, repeat)
        self._encode(frame, ticks)
        self._last = frame

    def _encode(self, frame: av.VideoFrame, ticks: int) -> None:
        assert self._stream is not None
        frame.time_base, frame.pts = self._tick, ticks
        self._tag(frame)  # ProRes takes its tags from each frame.
        self._container.mux(self._stream.encode(frame))

    def _open(self, first: av.VideoFrame) -> None:
        partial = self._cleanup.enter_context(atomic_path(self._path)).absolute()
        self._container = av.open(str(partial), "w", self._format)
        self._cleanup.callback(self._release)
        stream = self._container.add_stream(self._codec, self._rate, dict(self._options))
        assert isinstance(stream, av.VideoStream)
        timescale = self._rate.numerator
        if self._clip:
            with open_video(self._clip.path) as (container, original):
                timescale = original.time_base.denominator if original.time_base else timescale
                timecode = timecode_at(container, self._time, self._clip.fps)
                if timecode and self._keeps_timecode:
                    stream.metadata["timecode"] = timecode
                if self._keeps_sound and (sound := sound_stream(container)):
                    self._sound = Soundtrack(self._clip, sound, self._container)
                    self._cleanup.callback(self._sound.release)
        if timescale < MILLISECONDS or not self._clip:
            timescale = math.lcm(timescale, MILLISECONDS)
        self._tick = Fraction(1, timescale)
        options = {"movflags": "faststart", "video_track_timescale": str(timescale)}
        self._container.container_options.update(options)
        stream.width, stream.height, stream.pix_fmt = first.width, first.height, first.format.name
        context = stream.codec_context
        context.time_base = self._tick
        context.thread_count, context.thread_type = self._threads, "FRAME"
        self._tag(context)
        self._stream, self._size = stream, (first.width, first.height)

    def _tag(self, target: av.VideoFrame | av.VideoCodecContext) -> None:
        colours = self._colours
        target.colorspace, target.color_range = colours.matrix, ColorRange.MPEG
        target.color_primaries, target.color_trc = colours.primaries, colours.transfer

    def _release(self) -> None:
        if os.getpid() != self._process:
            # Once collected, a forked child's container would write its end into the parent's file.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._container))
            return
        with suppress(av.FFmpegError):  # The error that brought us here says more.
            self._container.close()

    def _container_format(self, path: Path) -> str:
        return "mp4"

    def _convert(self, image: Pixels, original: Planes | None) -> av.VideoFrame:
        height, width = image.shape[:2]
        if (size := self._size) is None:
            scale = min(1, MAX_SIDE / max(width, height))
            size = (_even(width * scale), _even(height * scale))
        planes = cv2.cvtColor(_fitted(image, *size), cv2.COLOR_RGB2YUV_I420)
        return av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), "yuv420p")

    def _to_yuv(self, frame: av.VideoFrame, pixel_format: str) -> av.VideoFrame:
        if not hasattr(self._local, "reformatter"):
            self._local.reformatter = VideoReformatter()
        reformatter: VideoReformatter = self._local.reformatter
        return reformatter.reformat(
            frame,
            format=pixel_format,
            dst_colorspace=MATRICES[self._colours.matrix],
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.BICUBIC | Interpolation.ACCURATE_RND,
            threads=1,
        )


class FinishedVideoWriter(VideoWriter):
    """Writes RGB frames at their exact size and a quality fit to publish, as MP4 or MOV."""

    _matrix = None
    # B-frames would have to span the gaps between frames, which MP4 cannot always say.
    _options: ClassVar[Mapping[str, str]] = {
        "preset": "veryfast",
        "crf": "16",
        "bf": "0",
        # Left alone, x264 chooses these by the number of its threads.
        "x264-params": "mvrange=128:mvrange-thread=128:lookahead-threads=1",
    }

    def _container_format(self, path: Path) -> str:
        if path.suffix.lower() not in CONTAINERS:
            raise VsegError(f"{path}: a video's name must end in one of {', '.join(CONTAINERS)}")
        return CONTAINERS[path.suffix.lower()]

    def _convert(self, image: Pixels, original: Planes | None) -> av.VideoFrame:
        if self._size and self._size != image.shape[1::-1]:
            image, original = _fitted(image, *self._size), None
        if image.shape[0] % 2 or image.shape[1] % 2:  # Which 4:2:0 cannot be.
            return self._to_yuv(av.VideoFrame.from_ndarray(image, "rgb24"), "yuv444p")
        return yuv_frame(image, self._colours.matrix, original)


class ProResWriter(VideoWriter):
    """Writes RGBA frames of one size as ProRes 4444 with straight alpha."""

    _codec = "prores_ks"
    _matrix = None
    # A fixed quantiser skips the encoder's search, which is most of its time.
    _options: ClassVar[Mapping[str, str]] = {
        "profile": "4444",
        "flags": "+qscale",
        "global_quality": str(2 * 118),  # Quantiser 2, in FFmpeg's lambda units.
    }

    def _container_format(self, path: Path) -> str:
        return "mov"

    def _convert(self, image: Pixels, original: Planes | None) -> av.VideoFrame:
        return self._to_yuv(av.VideoFrame.from_ndarray(image, "rgba"), "yuva444p10le")


def _exact_rate(fps: float) -> Fraction:
    """24000/1001 for 23.976..., and 1/3600 for a frame an hour."""
    if fps < 1:
        return 1 / Fraction(1 / fps).limit_denominator(MILLISECONDS)
    return Fraction(fps).limit_denominator(1001)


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
