"""A camera or a pipe as a clip, which never falls behind and outlasts the loss of its camera."""

import warnings
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from os import PathLike
from threading import Event
from time import monotonic, sleep
from typing import TypeAlias

import av
import cv2
import numpy as np

from vseg.addresses import STALL_TIMEOUT
from vseg.arrays import Pixels
from vseg.errors import LiveWarning, VsegError
from vseg.io.clip import SourceFrame, SteadyClip, check_fps, numbered_stem
from vseg.io.clock import clock_time
from vseg.io.connection import POLL_PERIOD, Arrival, Connection, Sender
from vseg.io.decoding import Decoded, deinterlaced
from vseg.io.display import Display, Geometry
from vseg.io.frame_rate import is_bare
from vseg.io.packets import DECODER_OPTIONS
from vseg.io.positions import Position, frame_range
from vseg.io.source import Source

MOST_LAG = 1.0  # Seconds. A frame that has waited for longer is dropped.
DETECTOR_LAG = 2.0  # Seconds more, for the frames that come while a detector looks.
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0  # Seconds between tries to connect, which double.
REPORT_PERIOD = 10.0  # Seconds, at the least, between reports of dropped frames.

Tap: TypeAlias = Callable[[Connection, Arrival, float], None]
"""It is shown each packet before that is decoded, with its time in the clip."""


@dataclass(slots=True)
class Drops:
    """The frames that were dropped between two times."""

    start: float
    end: float
    frames: int = 0


class LiveClip(SteadyClip):
    """It is read once. Times count from the first frame, and run on through any gap."""

    def __init__(self, sender: Sender, fps: float | None, lag: float, tap: Tap | None) -> None:
        self.name, self.is_camera = sender.name, sender.is_camera
        self._sender, self._given_fps = sender, fps if fps is None else check_fps(fps)
        self._lag, self._tap = lag, tap
        self.stopping = Event()
        """Once it is set, the frames end."""
        self._drops: Drops | None = None
        self._count, self._reported = 0, -REPORT_PERIOD
        self.time = 0.0
        """Of the newest frame."""
        self._due, self._is_late = 0.0, False
        if not self._connect():
            raise VsegError(f"{self.name}: cannot read: {self.cause}")
        super().__init__(self.connection.fps, None, ())
        self.has_times = not is_bare(self.connection.container)
        self.shape = self._first_shape
        """The height and width of its frames, even after the camera has changed them."""

    @property
    def cause(self) -> str:
        """Why the connection has ended."""
        return self.connection.failure or "the stream has ended"

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        """Until it is stopped. It warns of gaps and of dropped frames."""
        try:
            while True:
                for frame in self._shown(deinterlaced(self._decoded), lambda time: True, None):
                    self._warn_of(self.take_drops())
                    if frame.index >= first:
                        yield frame
                self._warn_of(self.take_drops(now=True))
                if not self.may_return():
                    return
                start = clock_time(self.time)
                warn(f"{self.name} is lost at {start}: {self.cause}; trying again")
                if not self.reconnect():
                    return
                warn(f"{self.name} is back after a gap from {start} to {clock_time(self.offset)}")
        finally:
            self.close()

    def previews(
        self, first: int, wanted: Callable[[float], bool], area: int, threads: int
    ) -> Generator[SourceFrame, None, None]:
        """Until this connection ends."""
        yield from self._shown(self._decoded, wanted, area)

    def may_return(self) -> bool:
        """Whether to try again, now that the connection has ended. A pipe that broke raises."""
        if self.connection.failure and not (self.is_camera or self._stopped):
            raise VsegError(f"{self.name}: cannot read: {self.cause}")
        return self.is_camera and not self._stopped

    def reconnect(self) -> bool:
        """Try until the camera answers. False if the clip is stopped before that."""
        self.close()
        pause = FIRST_PAUSE
        while not self._stopped:
            for _ in range(round(pause / POLL_PERIOD)):
                sleep(0 if self._stopped else POLL_PERIOD)
            if not self._stopped and self._connect():
                return True
            pause = min(2 * pause, LONGEST_PAUSE)
        return False

    def take_drops(self, *, now: bool = False) -> Drops | None:
        """Those since the last report, if another is due."""
        if self._drops is None or not (now or self.time - self._reported >= REPORT_PERIOD):
            return None
        drops, self._drops, self._reported = self._drops, None, self.time
        return drops

    def start_time(self) -> datetime | None:
        """The local time of day that a camera's time 0 has, going by its newest frame."""
        ago = timedelta(seconds=monotonic() - self._due + self.time)
        return datetime.now().astimezone() - ago if self.is_camera else None

    def stop(self) -> None:
        self.stopping.set()

    def close(self) -> None:
        self._release()

    @property
    def _stopped(self) -> bool:
        return self.stopping.is_set()

    def _connect(self) -> bool:
        """It has succeeded once there is a frame."""
        self.connection = connection = Connection(self._sender, self._given_fps)
        self._release = weakref.finalize(self, connection.close)
        decoded = self._decode(connection)
        if (first := next(decoded, None)) is None:
            self.close()
            return False
        self._decoded: Iterator[Decoded] = chain([first], decoded)
        self.geometry = Geometry.of(connection.container, connection.video, first.frame)
        self._first_shape = self.geometry.shape(first.frame, stretched=True)
        return True

    def _decode(self, connection: Connection) -> Iterator[Decoded]:
        arrivals = connection.arrivals(lambda: self._stopped)
        if (first := next(arrivals, None)) is None:
            return
        period, decoder = 1 / connection.fps, connection.video.codec_context
        decoder.options, decoder.thread_count = dict(DECODER_OPTIONS), 1
        gap = max(connection.began - self._due, period) if self._count else 0.0
        self.offset = self.time + gap
        """The clip's time at the start of this connection."""
        self.time, bare = self.offset - period, is_bare(connection.container)
        for arrival in chain([first], arrivals, [None]):
            if arrival is not None:
                if self._tap is not None:
                    self._tap(connection, arrival, self.offset + arrival.time)
                if arrival.packet.stream_index != connection.video.index:
                    continue
                self._due, tick = arrival.due, arrival.packet.time_base
                if arrival.after_loss:
                    self.time += period * arrival.after_loss * bare
                    self._count += arrival.after_loss
                    self._drop(arrival.after_loss, self.offset + arrival.time)
            frames, self._is_late = (
                [],
                arrival is not None and monotonic() - arrival.due > self._lag,
            )
            with suppress(av.FFmpegError):  # A player goes on after a damaged packet.
                frames = decoder.decode(arrival and arrival.packet)
            for frame in frames:
                stated = self.time
                if not bare and frame.pts is not None:
                    stated = self.offset + float(frame.pts * tick) - connection.origin
                self.time = stated if stated > self.time else self.time + period
                self._count += 1
                yield Decoded(self._count - 1, self.time, frame, frame.is_corrupt)

    def _shown(
        self, decoded: Iterator[Decoded], wanted: Callable[[float], bool], area: int | None
    ) -> Iterator[SourceFrame]:
        display, shape = Display(self.name, self.geometry, None, area), None
        for number, time, frame, _ in decoded:
            if shape is not None and self._is_late:
                self._drop(1, time)
            elif wanted(time):
                image = display.show(frame)
                shape = shape or (self.shape if area is None else image.shape[:2])
                yield SourceFrame(number, time, numbered_stem(number), _fitted(image, shape))

    def _drop(self, count: int, until: float) -> None:
        self._drops = self._drops or Drops(self.time, until)
        self._drops.end, self._drops.frames = until, self._drops.frames + count

    def _warn_of(self, drops: Drops | None) -> None:
        if drops is not None:
            span = f"from {clock_time(drops.start)} to {clock_time(drops.end)}"
            warn(f"{self.name} is faster than vseg, which dropped {drops.frames} frames {span}")


def open_live(
    input: str | PathLike[str],
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    timeout: float = STALL_TIMEOUT,
    detects: bool = False,
    tap: Tap | None = None,
) -> Source:
    """Connect, and wait for a frame. The source's clip is a `LiveClip`."""
    sender = Sender(input, timeout)
    clip = LiveClip(sender, fps, MOST_LAG + DETECTOR_LAG * detects, tap)
    try:
        if fps is not None and clip.has_times:
            raise VsegError(f"{clip.name} has times of its own; fps is for bare streams")
        source = Source(clip, None, *frame_range(clip, first, last), stills=False, bgr=False)
    except VsegError:
        clip.close()
        raise
    source.name, source.is_live = clip.name, not sender.is_stored
    return source


def warn(message: str) -> None:
    """Without the registry of `warnings.warn`, which would grow for as long as the camera runs."""
    warnings.warn_explicit(message, LiveWarning, __file__, 0)


def _fitted(image: Pixels, shape: tuple[int, ...]) -> Pixels:
    if image.shape[:2] == shape:
        return image
    return np.asarray(cv2.resize(image, shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
