"""Decode a video stream, number and time its frames, and notice when it breaks off."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.filter import Graph

from vseg.errors import VsegError
from vseg.io.concealment import Concealment, Picture
from vseg.io.packets import Packet, VideoPackets
from vseg.io.truncation import is_truncated


class Decoded(NamedTuple):
    number: int
    """Position in the video, from 0."""
    time: float
    """Seconds from the first frame."""
    frame: av.VideoFrame
    damaged: bool


def pictures(
    container: InputContainer,
    stream: av.VideoStream,
    path: Path,
    fps: float,
    *,
    from_key: bool = False,
) -> Iterator[Picture]:
    """Every frame, patched up where need be. Damage that reaches the file's end is an error.

    After a seek, `from_key` passes over the packets whose pictures would lack their references.
    """
    concealment = Concealment(1 / (fps * (stream.time_base or 1)), stream.codec_context.name)
    packets = VideoPackets(container, stream, fps)
    held: list[av.VideoFrame] = []
    cut_off = False
    for received in dropwhile(lambda each: from_key and not each.packet.is_keyframe, packets):
        frames = None if received.lossy and received.is_last else _decode(stream, received.packet)
        concealment.expect(received, refused=frames is None)
        if received.is_last:
            held, cut_off = frames or [], frames is None
        else:
            for frame in frames or ():
                yield from concealment.pictures(frame)
    rest = _decode(stream, _end_of_stream(stream))
    held += rest or []
    cut_off = cut_off or rest is None or any(f.is_corrupt for f in held) or is_truncated(path)
    for frame in takewhile(lambda f: not cut_off or concealment.is_sound_sequel(f), held):
        yield from concealment.pictures(frame)
    if cut_off:
        cause = "truncated" if is_truncated(path) else "cut off or damaged at its end"
        raise VsegError(f"{path}: the file is {cause}")


def timed(
    frames: Iterable[Picture],
    fps: float,
    time_base: Fraction | None,
    first: int = 0,
    origin: int | None = None,
) -> Iterator[Decoded]:
    """Count frames from `first`, and ticks from `origin` or else from the first that has any.

    A frame without a timestamp, or with one that does not rise, comes one period after the last.
    Without a `time_base`, the rate alone gives the times.
    """
    time = -1 / fps
    for number, (ticks, frame, damaged) in enumerate(frames, first):
        origin, stated = ticks if origin is None else origin, time
        if time_base is None:
            stated = number / fps
        elif ticks is not None and origin is not None:
            stated = float((ticks - origin) * time_base)
        time = stated if stated > time else time + 1 / fps
        yield Decoded(number, time, frame, damaged)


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


def _decode(stream: av.VideoStream, packet: Packet) -> list[av.VideoFrame] | None:
    """None if the decoder refuses the data, for which each codec has error codes of its own."""
    try:
        return stream.decode(packet)
    except av.error.MemoryError:
        raise
    except av.FFmpegError:
        return None


def _end_of_stream(stream: av.VideoStream) -> Any:
    """An empty packet makes the decoder give up its frames, which take their time base from it."""
    packet = av.Packet()
    packet.stream = stream
    if stream.time_base:
        packet.time_base = stream.time_base
    return packet
