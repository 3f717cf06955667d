"""One connection to a camera or a pipe. A thread receives its packets, so that none waits there."""

import math
import os
import stat
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile
from os import PathLike, fspath
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from vseg.addresses import CAMERA, STANDARD_INPUT, without_login
from vseg.errors import VsegError
from vseg.io.clock import SHORTEST_PAUSE
from vseg.io.frame_rate import is_bare, usual_rate
from vseg.io.packets import DECODER_OPTIONS, Packet, main_stream, timestamp
from vseg.io.sound import sound_stream

PROBE_OPTIONS = {"analyzeduration": "300000"}  # Microseconds. The default delays the start by 5 s.
SAMPLED_PACKETS = 8  # They tell the frame rate.
LONGEST_BACKLOG = 4.0  # Seconds. Beyond it not even decoding keeps up, and the backlog is dropped.
MOST_PACKETS, MOST_BYTES = 1000, 64 << 20  # With more in the backlog, a pipe's writer waits.
POLL_PERIOD = 0.1  # Seconds between looks at `stopped`, which a signal's handler may change.


class Sender:
    """Where a stream comes from. Only FFmpeg gets to see the password."""

    def __init__(self, input: str | PathLike[str], timeout: float) -> None:
        """A camera that is silent for `timeout` seconds has stalled."""
        self._url = text = fspath(input)
        self.is_camera = isinstance(input, str) and bool(CAMERA.match(text))
        self.timeout = timeout if self.is_camera else None
        self.is_stored = False
        """It is a file, which can wait for any time."""
        if self.is_camera:
            self.name, self._options = without_login(text), {"rtsp_transport": "tcp"}
            self._url = text[:5].lower() + text[5:]
            if not _has_host(text):
                raise VsegError(
                    f"{self.name}: the address is malformed; "
                    "in a password, write / ? # @ as %2F %3F %23 %40"
                )
        elif input == STANDARD_INPUT:
            if sys.stdin is None or sys.stdin.isatty():
                raise VsegError("- stands for a video on standard input, and none is piped in")
            self.name, self._url = "standard input", f"pipe:{sys.stdin.fileno()}"
            self._options = {"protocol_whitelist": "pipe"}
            self.is_stored = stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
        else:
            self.name, self._url = text, str(Path(text).absolute())
            self._options, self.is_stored = {"protocol_whitelist": "file"}, Path(text).is_file()

    def open(self) -> InputContainer:
        options = DECODER_OPTIONS | PROBE_OPTIONS | self._options
        return av.open(self._url, options=options, timeout=self.timeout, metadata_errors="replace")


class Arrival(NamedTuple):
    packet: Packet
    """Of the picture or the sound. Its timestamp rises but for the reordering of frames."""
    time: float
    """Seconds from the connection's first key frame."""
    due: float
    """When it should be dealt with, on the monotonic clock."""
    after_loss: int
    """How many frames just before it were dropped."""


class Connection:
    """The attributes are set once `arrivals` has given the first."""

    container: InputContainer
    video: av.VideoStream
    sound: av.AudioStream | None
    fps: float
    origin: float
    """The first key frame's timestamp, in seconds."""
    began: float
    """When that frame was sent, on the monotonic clock."""

    def __init__(self, sender: Sender, fps: float | None) -> None:
        """`fps` overrules the rate of a bare stream."""
        self._sender, self._given_fps = sender, fps
        self._backlog: deque[Arrival] = deque()
        self._bytes, self._changed = 0, threading.Condition()
        self._ended = self._closed = False
        self._heard = monotonic()
        self.failure: str | None = None
        """Why it has ended, unless the stream just did."""
        self._thread = threading.Thread(target=self._run, name="vseg-live", daemon=True)
        self._thread.start()

    def arrivals(self, stopped: Callable[[], bool]) -> Iterator[Arrival]:
        """From a key frame on, until the stream ends or stalls."""
        while not stopped():
            with self._changed:
                if not self._backlog:
                    if self._ended:
                        return
                    if self._has_stalled:
                        self.failure = self._silence
                        return
                    self._changed.wait(POLL_PERIOD)
                    continue
                arrival = self._backlog.popleft()
                self._bytes -= arrival.packet.size
                self._changed.notify_all()
            yield arrival

    def close(self) -> None:
        """A thread that waits for a silent source ends later, by itself."""
        with self._changed:
            self._closed = True
            self._backlog.clear()
            self._changed.notify_all()
        if threading.current_thread() is not self._thread:
            self._thread.join(2 * POLL_PERIOD)

    @property
    def _has_stalled(self) -> bool:
        return monotonic() - self._heard >= (self._sender.timeout or math.inf)

    @property
    def _silence(self) -> str:
        return f"no picture for {self._sender.timeout:g} s"

    def _run(self) -> None:
        """Only a failure's cause leaves this thread, since PyAV's errors hold the password."""
        container = None
        try:
            self.container = container = self._sender.open()
            self._receive()
            if self._has_stalled:  # FFmpeg may pass its timeout off as the stream's end.
                self.failure = self._silence
        except Exception as error:
            self.failure = self.failure or self._cause(error)
        with self._changed:
            self._ended = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._closed)  # Its streams are in use until then.
        if container is not None:
            with suppress(av.FFmpegError):
                container.close()

    def _cause(self, error: Exception) -> str:
        if isinstance(error, VsegError):
            return str(error).removeprefix(f"{self._sender.name}: ")
        if isinstance(error, av.HTTPUnauthorizedError):
            return "the user name or the password is wrong"
        if isinstance(error, av.ExitError):
            return self._silence
        if isinstance(error, av.InvalidDataError) and not self._sender.is_camera:
            return "it is no video that can be read as it comes, such as MPEG-TS or Matroska"
        return getattr(error, "strerror", None) or type(error).__name__

    def _receive(self) -> None:
        self.video = main_stream(self.container, self._sender.name)
        self.sound = sound_stream(self.container)
        packets = dropwhile(lambda each: not self._is_key(each), self._packets())
        first, sampled = [], []
        for packet in packets:
            first.append(packet)
            sampled += [packet] * self._is_picture(packet)
            if len(sampled) == SAMPLED_PACKETS:
                break
        if not sampled:
            return
        given = self._given_fps if is_bare(self.container) else None
        self.fps = given or usual_rate(self.container, self.video, sampled)
        self.began = monotonic() - len(sampled) / self.fps
        dropped, paced, newest = 0, self.began, 0.0
        for packet, time in self._timed(chain(first, packets)):
            # A pipe may deliver a recording early, and then need not lose any of it.
            paced, newest = paced + min(max(time - newest, 0), SHORTEST_PAUSE), max(newest, time)
            due = monotonic() if self._sender.is_camera else max(monotonic(), paced)
            with self._changed:
                dropped += self._make_room()
                if dropped and not self._is_key(packet):
                    dropped += self._is_picture(packet)
                    continue
                due = math.inf if self._sender.is_stored else due
                self._backlog.append(Arrival(packet, time, due, dropped))
                self._bytes, dropped = self._bytes + packet.size, 0
                self._changed.notify_all()

    def _packets(self) -> Iterator[Packet]:
        for packet in self.container.demux([each for each in (self.video, self.sound) if each]):
            if self._closed:
                return
            if packet.size:
                self._heard = monotonic() if self._is_picture(packet) else self._heard
                yield packet

    def _timed(self, packets: Iterator[Packet]) -> Iterator[tuple[Packet, float]]:
        """Where the source's clock restarts or is absent, ours runs on."""
        bare, shift, newest = is_bare(self.container), 0.0, None
        for packet in packets:
            stamp, tick = None if bare else timestamp(packet), packet.time_base
            stated = None if stamp is None else float(stamp * tick) + shift
            if self._is_picture(packet):
                following = 0.0 if newest is None else newest + 1 / self.fps
                if stated is None:
                    stated = following
                elif newest is not None and stated < newest - SHORTEST_PAUSE:
                    shift, stated = shift + following - stated, following
                if newest is None:
                    self.origin = newest = stated
                newest = max(newest, stated)
            if stated is not None:
                packet.pts = round(stated / tick)
                yield packet, stated - self.origin

    def _make_room(self) -> int:
        """Returns how many frames it has dropped."""
        while self._backlog and monotonic() - self._backlog[0].due < LONGEST_BACKLOG:
            is_full = len(self._backlog) >= MOST_PACKETS or self._bytes >= MOST_BYTES
            if self._sender.is_camera or not is_full:
                return 0
            self._changed.wait(POLL_PERIOD)
        dropped = sum(each.after_loss + self._is_picture(each.packet) for each in self._backlog)
        self._backlog.clear()
        self._bytes = 0
        return dropped

    def _is_picture(self, packet: "av.Packet[Any]") -> bool:
        return packet.stream_index == self.video.index

    def _is_key(self, packet: "av.Packet[Any]") -> bool:
        return self._is_picture(packet) and packet.is_keyframe


def _has_host(address: str) -> bool:
    """A password that is not escaped ends the host early, and a part of it would be looked up."""
    with suppress(ValueError):
        parts = urlsplit(address)
        is_whole = parts.netloc.count("@") == address.count("@")
        return is_whole and bool(parts.hostname) and parts.port != 0
    return False
