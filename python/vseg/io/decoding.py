"""Decode a video stream, number and time its frames, and notice when it breaks off."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.filter import Graph

from vseg.errors import VsegError
from vseg.io.packets import VideoPackets, frame_rate, timestamp
from vseg.io.truncation import is_truncated

MAX_STEP = 1.5  # Frame periods. A longer step after damage means that a frame is missing.


class Decoded(NamedTuple):
    number: int
    """Position in the video, from 0."""
    time: float
    """Seconds from the first frame."""
    frame: av.VideoFrame


def whole_frames(
    container: InputContainer, stream: av.VideoStream, path: Path
) -> Iterator[av.VideoFrame]:
    """Every frame up to the first one that is missing or patched up, and then the error."""
    longest = MAX_STEP / frame_rate(stream) / (stream.time_base or 1)
    damaged, previous = False, None
    for frame in _frames_and_damage(container, stream, path):
        if frame is None:
            damaged = True
            continue
        if frame.is_corrupt and previous is None and not frame.key_frame:
            continue  # A recording that was cut in between key frames starts like this.
        if frame.is_corrupt or (damaged and not _follows(frame, previous, longest)):
            damaged = True
            break
        previous = frame
        yield frame
    if damaged:
        raise VsegError(f"{path}: the file is {'truncated' if is_truncated(path) else 'damaged'}")


def timed(
    frames: Iterable[av.VideoFrame],
    stream: av.VideoStream,
    first: int = 0,
    origin: int | None = None,
) -> Iterator[Decoded]:
    """Count frames from `first`, and ticks from `origin` or else from the first that has any.

    A frame without a timestamp, or with one that does not rise, comes one period after the last.
    """
    period = 1 / frame_rate(stream)
    time = -period
    for number, frame in enumerate(frames, first):
        ticks, stated = timestamp(frame), time
        origin = ticks if origin is None else origin
        if ticks is not None and origin is not None and stream.time_base:
            stated = float((ticks - origin) * stream.time_base)
        time = stated if stated > time else time + period
        yield Decoded(number, time, frame)


def deinterlaced(frames: Iterable[Decoded]) -> Iterator[Decoded]:
    """One frame for each, at the time of its first field. Progressive frames stay as they are."""
    bwdif: _Deinterlacer | None = None
    try:
        for each in frames:
            if bwdif and not bwdif.takes(each.frame):
                yield from bwdif.push(None)
                bwdif = None
            if not bwdif and each.frame.interlaced_frame:
                bwdif = _Deinterlacer(each.frame)
            yield from bwdif.push(each) if bwdif else [each]
    except VsegError:
        yield from bwdif.push(None) if bwdif else []
        raise
    yield from bwdif.push(None) if bwdif else []


class _Deinterlacer:
    """FFmpeg's bwdif, which holds one frame back."""

    def __init__(self, first: av.VideoFrame) -> None:
        self._kind = (first.width, first.height, first.format.name)
        self._held: deque[Decoded] = deque()
        self._graph = graph = Graph()
        graph.threads = 1
        buffer = "video_size={}x{}:pix_fmt={}:time_base=1/1".format(*self._kind)
        colours = f"colorspace={first.colorspace}:range={first.color_range}"
        graph.link_nodes(
            graph.add("buffer", f"{buffer}:{colours}"),
            graph.add("bwdif", "mode=send_frame:deint=interlaced"),
            graph.add("buffersink"),
        ).configure()

    def takes(self, frame: av.VideoFrame) -> bool:
        return (frame.width, frame.height, frame.format.name) == self._kind

    def push(self, decoded: Decoded | None) -> Iterator[Decoded]:
        """None ends the stream."""
        if decoded is not None:
            self._held.append(decoded)
        self._graph.push(None if decoded is None else decoded.frame)
        while len(self._held) > (decoded is not None):
            frame = self._graph.pull()
            assert isinstance(frame, av.VideoFrame)
            yield self._held.popleft()._replace(frame=frame)


def _frames_and_damage(
    container: InputContainer, stream: av.VideoStream, path: Path
) -> Iterator[av.VideoFrame | None]:
    """None stands for damage, and is followed by the frames that the decoder still held."""
    started = False
    for packet, lossy in VideoPackets(container, stream):
        started |= packet.is_keyframe
        try:
            frames = None if lossy else stream.decode(packet)
        except av.InvalidDataError:
            frames = None
        if frames is None and started:
            yield None
            break
        yield from frames or ()
    else:
        if is_truncated(path):
            yield None
    yield from stream.decode(_end_of_stream(stream))


def _follows(frame: av.VideoFrame, previous: av.VideoFrame | None, longest: float) -> bool:
    if previous is None:
        return True
    now, before = timestamp(frame), timestamp(previous)
    return now is not None and before is not None and now - before < longest


def _end_of_stream(stream: av.VideoStream) -> Any:
    """An empty packet makes the decoder give up its frames, which take their time base from it."""
    packet = av.Packet()
    packet.stream = stream
    if stream.time_base:
        packet.time_base = stream.time_base
    return packet
